/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_TYPES_H
#define KVMTOP_BASE_TYPES_H

/* What every layer of the program needs: the core's types, and a few macros. */

#include "core/types.h"

#define ARRAY_SIZE(array)          (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_, args) __attribute__((format(printf, format_, args)))

/* Keeps a rare path, and the registers that it needs, out of one that runs for every event. */
#define NOINLINE __attribute__((noinline))

#define container_of(pointer, type, member)                                                        \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* -1, 0 or 1, for qsort(). */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Unless it is inlined, GCC may drop the call as having no effect. */
CORE_INLINE void prefetch_bytes(const void *start, size_t size)
{
	const size_t cache_line = 64;

	for (size_t at = 0; at < size; at += cache_line)
		__builtin_prefetch((const char *)start + at);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* A sum with an unknown term is unknown, and so is one too large to hold. */
static inline uint64_t add_known(uint64_t a, uint64_t b)
{
	uint64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? UNKNOWN : sum;
}

static inline uint64_t known_or(uint64_t value, uint64_t fallback)
{
	return value == UNKNOWN ? fallback : value;
}

#endif
