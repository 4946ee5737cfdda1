// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "base/alloc.h"
#include "model/mailbox.h"
#include "model/merge.h"

struct letter {
	struct snapshot *snapshot;
	struct letter *prev, *next;
};

struct mailbox {
	pthread_mutex_t lock;
	struct letter *letters;
	size_t bytes;
	bool closed;
	int fd;
};

struct mailbox *mailbox_new(void)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	struct mailbox *mailbox;

	if (fd < 0)
		return NULL;
	mailbox = xcalloc(1, sizeof(*mailbox));
	pthread_mutex_init(&mailbox->lock, NULL);
	mailbox->fd = fd;
	return mailbox;
}

void mailbox_free(struct mailbox *mailbox)
{
	if (!mailbox)
		return;
	while (mailbox->letters)
		snapshot_unref(mailbox_take(mailbox));
	close(mailbox->fd);
	pthread_mutex_destroy(&mailbox->lock);
	free(mailbox);
}

void mailbox_post(struct mailbox *mailbox, struct snapshot *snapshot)
{
	struct letter *last;

	pthread_mutex_lock(&mailbox->lock);
	if (mailbox->letters && mailbox->bytes > MAILBOX_BUDGET) {
		last = mailbox->letters->prev;
		mailbox->bytes -= last->snapshot->bytes;
		snapshot_accumulate(&last->snapshot, snapshot, ENDED_IN_SUMMARY);
	} else {
		last = xmalloc(sizeof(*last));
		last->snapshot = snapshot_ref(snapshot);
		DL_APPEND(mailbox->letters, last);
	}
	mailbox->bytes += last->snapshot->bytes;
	eventfd_write(mailbox->fd, 1);
	pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_close(struct mailbox *mailbox)
{
	pthread_mutex_lock(&mailbox->lock);
	mailbox->closed = true;
	eventfd_write(mailbox->fd, 1);
	pthread_mutex_unlock(&mailbox->lock);
}

int mailbox_fd(const struct mailbox *mailbox)
{
	return mailbox->fd;
}

struct snapshot *mailbox_take(struct mailbox *mailbox)
{
	struct snapshot *snapshot = NULL;
	struct letter *first;
	eventfd_t count;

	pthread_mutex_lock(&mailbox->lock);
	first = mailbox->letters;
	if (first) {
		snapshot = first->snapshot;
		mailbox->bytes -= snapshot->bytes;
		DL_DELETE(mailbox->letters, first);
		free(first);
	}
	if (!mailbox->letters && !mailbox->closed)
		eventfd_read(mailbox->fd, &count);
	pthread_mutex_unlock(&mailbox->lock);
	return snapshot;
}

bool mailbox_finished(struct mailbox *mailbox)
{
	bool finished;

	pthread_mutex_lock(&mailbox->lock);
	finished = mailbox->closed && !mailbox->letters;
	pthread_mutex_unlock(&mailbox->lock);
	return finished;
}
