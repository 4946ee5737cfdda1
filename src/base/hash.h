/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_HASH_H
#define KVMTOP_BASE_HASH_H

/* uthash, with this program's answer to a lack of memory. */

#include <assert.h>

#include "base/alloc.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

/* It would let chains grow to 10, and on a large host each link is a cache miss at every event. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 4U

/* Numbers come in strides, and uthash goes by the low bits. */
static inline unsigned int hash_number(uint64_t number)
{
	return number * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* HASH_DEL(), with the proof that the static analyser wants of a table that holds @item. */
#define HASH_REMOVE(head, item)                                                                    \
	do {                                                                                       \
		assert((head) && ((item) == (head) ? !(item)->hh.prev : !!(item)->hh.prev));       \
		HASH_DEL(head, item);                                                              \
	} while (0)

#endif
