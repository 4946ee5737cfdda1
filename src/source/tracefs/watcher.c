// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "source/tracefs/watcher.h"

struct watcher {
	const struct instance *instance;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	int32_t own_tid;
	int32_t *tids; /* still to be written */
	size_t nr_tids;
	bool stop;
	int failure;
};

static int append(const struct instance *instance, const int32_t *tids, size_t count)
{
	char *text = xcalloc(count, sizeof("2147483647 "));
	int fd = instance_open(instance, "set_event_pid", O_WRONLY | O_APPEND);
	size_t length = 0;
	int errnum;

	for (size_t i = 0; i < count; i++)
		length += sprintf(text + length, "%d ", tids[i]);
	errnum = fd < 0 || write(fd, text, length) < 0 ? errno : 0;
	if (fd >= 0)
		close(fd);
	free(text);
	return errnum;
}

static void *watcher_main(void *argument)
{
	struct watcher *watcher = argument;

	pthread_mutex_lock(&watcher->lock);
	watcher->own_tid = gettid();
	pthread_cond_broadcast(&watcher->changed);
	while (!watcher->stop) {
		int32_t *tids = watcher->tids;
		size_t count = watcher->nr_tids;
		int errnum;

		if (!count) {
			pthread_cond_wait(&watcher->changed, &watcher->lock);
			continue;
		}
		watcher->tids = NULL;
		watcher->nr_tids = 0;
		pthread_mutex_unlock(&watcher->lock);
		errnum = append(watcher->instance, tids, count);
		free(tids);
		pthread_mutex_lock(&watcher->lock);
		if (errnum)
			watcher->failure = errnum;
	}
	pthread_mutex_unlock(&watcher->lock);
	return NULL;
}

struct watcher *watcher_start(const struct instance *instance, struct error *error)
{
	struct watcher *watcher = xcalloc(1, sizeof(*watcher));
	int errnum;

	watcher->instance = instance;
	pthread_mutex_init(&watcher->lock, NULL);
	pthread_cond_init(&watcher->changed, NULL);
	errnum = pthread_create(&watcher->thread, NULL, watcher_main, watcher);
	if (errnum) {
		error_errno(error, errnum, _("cannot start a thread"));
		free(watcher);
		return NULL;
	}
	pthread_mutex_lock(&watcher->lock);
	while (!watcher->own_tid)
		pthread_cond_wait(&watcher->changed, &watcher->lock);
	pthread_mutex_unlock(&watcher->lock);
	/* No list would let everything through. This thread hardly runs, and starts no other. */
	if (instance_follow(instance, watcher->own_tid, error)) {
		watcher_stop(watcher);
		return NULL;
	}
	return watcher;
}

void watcher_stop(struct watcher *watcher)
{
	if (!watcher)
		return;
	pthread_mutex_lock(&watcher->lock);
	watcher->stop = true;
	pthread_cond_broadcast(&watcher->changed);
	pthread_mutex_unlock(&watcher->lock);
	pthread_join(watcher->thread, NULL);
	pthread_cond_destroy(&watcher->changed);
	pthread_mutex_destroy(&watcher->lock);
	free(watcher->tids);
	free(watcher);
}

void watcher_add(struct watcher *watcher, int32_t tid)
{
	pthread_mutex_lock(&watcher->lock);
	*ARRAY_APPEND(watcher->tids, watcher->nr_tids) = tid;
	pthread_cond_broadcast(&watcher->changed);
	pthread_mutex_unlock(&watcher->lock);
}

int watcher_failure(struct watcher *watcher)
{
	int failure;

	pthread_mutex_lock(&watcher->lock);
	failure = watcher->failure;
	pthread_mutex_unlock(&watcher->lock);
	return failure;
}
