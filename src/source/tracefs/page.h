/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_TRACEFS_PAGE_H
#define KVMTOP_SOURCE_TRACEFS_PAGE_H

/*
 * Walks a page of this kernel's trace buffer. libtraceevent's kbuffer does the same for any kernel,
 * but at 270 instructions for each record, which is most of what the source may spend on one. The
 * unit test holds this against it.
 */

#include <string.h>

#include "base/types.h"

/* A page starts with a time stamp and a commit word: a long with its length, and flags. */
#define PAGE_COMMIT_OFFSET 8
#define PAGE_COMMIT_LENGTH ((UINT32_C(1) << 27) - 1)
#define PAGE_COMMIT_MISSED (UINT32_C(1) << 31)

/* An entry starts with 5 bits of type, up to 28 the length in words, and 27 bits of time. */
#define ENTRY_TIME_BITS   27
#define ENTRY_LONG        0 /* the length follows */
#define ENTRY_PADDING     29
#define ENTRY_TIME_EXTEND 30
#define ENTRY_TIME_STAMP  31

struct page_cursor {
	const uint8_t *record; /* NULL after the last */
	size_t size;
	const uint8_t *end;
	uint64_t time_ns;
};

static inline uint32_t page_word(const uint8_t *at)
{
	uint32_t word;

	memcpy(&word, at, sizeof(word));
	return word;
}

/* Moves to the next record. False after the last. */
static inline bool page_next(struct page_cursor *cursor)
{
	const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	/* No entry is shorter than two words. */
	for (const uint8_t *at = cursor->record + cursor->size; cursor->end - at >= 8;) {
		uint32_t header = page_word(at), second = page_word(at + 4);
		uint32_t type = big_endian ? header >> ENTRY_TIME_BITS : header & 31;
		uint64_t delta = big_endian ? header & ((1u << ENTRY_TIME_BITS) - 1) : header >> 5;
		size_t size = type == ENTRY_LONG || type == ENTRY_PADDING ? second : 4 * type;

		if (type >= ENTRY_TIME_EXTEND) {
			delta |= (uint64_t)second << ENTRY_TIME_BITS;
			cursor->time_ns =
				type == ENTRY_TIME_STAMP ? delta : cursor->time_ns + delta;
			at += 8;
			continue;
		}
		/* Padding without a time fills the rest of the page. */
		if (size < 4 || size > (size_t)(cursor->end - at - 4) ||
		    (type == ENTRY_PADDING && !delta))
			break;
		cursor->time_ns += delta;
		if (type == ENTRY_PADDING) {
			at += 4 + size;
			continue;
		}
		cursor->record = at + (type == ENTRY_LONG ? 8 : 4);
		cursor->size = type == ENTRY_LONG ? size - 4 : size;
		return true;
	}
	cursor->record = NULL;
	return false;
}

/*
 * Moves to the first record, if there is one, and tells whether events were @missed before the
 * page. False if the page claims more than its @size.
 */
static inline bool page_open(struct page_cursor *cursor, const uint8_t *page, size_t size,
			     size_t long_size, bool *missed)
{
	size_t header = PAGE_COMMIT_OFFSET + long_size;
	uint32_t commit;

	if (size < header)
		return false;
	commit = page_word(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? page + header - 4
								  : page + PAGE_COMMIT_OFFSET);
	if ((commit & PAGE_COMMIT_LENGTH) > size - header)
		return false;
	*missed = commit & PAGE_COMMIT_MISSED;
	*cursor = (struct page_cursor){ .record = page + header };
	cursor->end = cursor->record + (commit & PAGE_COMMIT_LENGTH);
	memcpy(&cursor->time_ns, page, sizeof(cursor->time_ns));
	page_next(cursor);
	return true;
}

#endif
