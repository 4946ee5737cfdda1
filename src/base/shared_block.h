/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_SHARED_BLOCK_H
#define KVMTOP_BASE_SHARED_BLOCK_H

/*
 * Memory for small objects that are made in a row, and freed at about the same time. They share a
 * block, which is freed with the last of them. So they lie in the order in which they are read, and
 * freeing one is far cheaper than free() in a large heap. One that is kept long keeps its block.
 */

#include <stddef.h>

#define SHARED_OBJECT_MAX 2048

/* All zero has no block yet. Only one thread may take from it. */
struct block_source {
	struct shared_block *open;
	size_t used;
};

/* For at most SHARED_OBJECT_MAX bytes, aligned for a pointer or a 64-bit number. */
void *shared_block_alloc(struct block_source *source, size_t size);
/* Any thread may call this, also after the source has been released. */
void shared_block_free(void *object);
void block_source_release(struct block_source *source);

#endif
