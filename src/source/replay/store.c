// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "source/replay/store.h"

#define STORE_BUFFER (256u << 10)

int read_fully(int fd, uint64_t offset, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (char *)data + done, size - done, offset + done);

		if (got == 0)
			errno = ENODATA;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

int write_fully(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)data + done, size - done);

		if (put >= 0)
			done += put;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

/* /tmp is often memory, so it comes second. */
static const char *temporary_dir(void)
{
	const char *dir = secure_getenv("TMPDIR");

	if (dir && dir[0])
		return dir;
	return access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
}

static int store_failed(struct error *error, int errnum)
{
	error_errno(error, errnum, _("cannot use a temporary file in %s"), temporary_dir());
	return error_fix(error, _("Set TMPDIR to a folder that has room."));
}

static int create_file(struct store *store, struct error *error)
{
	char *path = xasprintf("%s/kvmtop.XXXXXX", temporary_dir());

	store->fd = mkostemp(path, O_CLOEXEC | O_APPEND);
	store->has_file = store->fd >= 0;
	if (store->has_file)
		unlink(path);
	else
		store_failed(error, errno);
	free(path);
	return store->has_file ? 0 : -1;
}

int store_file(struct store *store, struct error *error)
{
	if (!store->has_file && create_file(store, error))
		return -1;
	if (write_fully(store->fd, store->memory, store->buffered))
		return store_failed(error, errno);
	store->buffered = 0;
	return store->fd;
}

int store_append(struct store *store, const void *data, size_t size, struct error *error)
{
	if (!store->memory)
		store->memory = xmalloc(STORE_BUFFER);
	for (size_t done = 0, part; done < size; done += part) {
		if (store->buffered == STORE_BUFFER && store_file(store, error) < 0)
			return -1;
		part = min_u64(size - done, STORE_BUFFER - store->buffered);
		memcpy(store->memory + store->buffered, (const char *)data + done, part);
		store->buffered += part;
		store->size += part;
	}
	return 0;
}

int store_read(const struct store *store, uint64_t offset, void *data, size_t size,
	       struct error *error)
{
	uint64_t filed = store->size - store->buffered;
	size_t from_file = offset < filed ? min_u64(size, filed - offset) : 0;

	if (read_fully(store->fd, offset, data, from_file))
		return store_failed(error, errno);
	if (size > from_file)
		memcpy((char *)data + from_file, store->memory + (offset + from_file - filed),
		       size - from_file);
	return 0;
}

void store_release(struct store *store)
{
	if (store->has_file)
		close(store->fd);
	free(store->memory);
	*store = (struct store){ 0 };
}
