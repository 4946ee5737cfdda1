/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_ARENA_H
#define KVMTOP_BASE_ARENA_H

/* Small objects that are freed all at once. An obstack that is all zero is an empty arena. */

#include <obstack.h>
#include <stdlib.h>

#include "base/alloc.h"

/*
 * The arena grows by @chunk_size. obstack_alloc() aligns a pointer by its distance from NULL, which
 * clang's sanitizer objects to.
 */
__attribute__((no_sanitize("pointer-overflow"))) static inline void *
arena_alloc(struct obstack *arena, size_t chunk_size, size_t size)
{
	if (unlikely(!arena->chunk))
		obstack_specify_allocation(arena, chunk_size, sizeof(uint64_t), xmalloc, free);
	return obstack_alloc(arena, size);
}

static inline void arena_release(struct obstack *arena)
{
	if (arena->chunk)
		(obstack_free)(arena, NULL);
	arena->chunk = NULL;
}

#endif
