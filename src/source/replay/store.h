/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_REPLAY_STORE_H
#define KVMTOP_SOURCE_REPLAY_STORE_H

/*
 * Bytes that grow at the end and are read anywhere. They start in memory and move to an unlinked
 * temporary file as they grow, so that memory does not depend on the size of a recording.
 */

#include "base/error.h"

struct store {
	uint8_t *memory; /* what is not in the file yet */
	size_t buffered;
	uint64_t size;
	int fd;
	bool has_file;
};

/* All zero is empty. */
void store_release(struct store *store);

int store_append(struct store *store, const void *data, size_t size, struct error *error);
/* The range must lie within the store. */
int store_read(const struct store *store, uint64_t offset, void *data, size_t size,
	       struct error *error);
/* Moves everything to the file and returns its descriptor, which the store keeps; or -1. */
int store_file(struct store *store, struct error *error);

/* As pread(), but it reads all or fails: with ENODATA, if the file ends too soon. */
int read_fully(int fd, uint64_t offset, void *data, size_t size);
/* As write(), but it writes all or fails. */
int write_fully(int fd, const void *data, size_t size);

#endif
