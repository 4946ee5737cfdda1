/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_ROW_CURSOR_H
#define KVMTOP_MODEL_ROW_CURSOR_H

/* The form of a packed row, and how to read it. A large host has 100,000 for each refresh. */

#include "base/text.h"
#include "model/metric.h"
#include "model/packed_stats.h"
#include "model/reason_names.h"

/* It borrows its names and its histogram. A member of KIND_PC is named by its address. */
struct count_row {
	const char *reason;
	/* Or a member in another dimension. NULL in the reason's own row, which includes them. */
	const char *cause;
	uint64_t esr; /* of one of the cause's exits, or UNKNOWN */
	struct stats stats;
	struct packed_hist hist;
	/* What it was counted by; KIND_TEXT if only its name is known. See count_row_number(). */
	struct key key;
	/* A member's rank is its weight less this. Members of a full group rank from 0. */
	uint64_t discount;
};

#define KEY_OF_TEXT ((struct key){ .kind = KIND_TEXT })

/*
 * A packed row begins with two bytes: these flags, and a number above them. As a rule that is the
 * length of the name, which follows with its NUL. Then come varints: the exits, and what the flags
 * announce.
 */
enum {
	PACKED_MEMBER = 1 << 0,
	PACKED_INDEX = 1 << 1, /* the number is the name's index in reason_names[] */
	PACKED_PC = 1 << 2,    /* it is the size of a PC, XORed with the one before, for a name */
	PACKED_KEY = 1 << 3,
	PACKED_MORE = 1 << 4,  /* the ESR and the discount */
	PACKED_STATS = 1 << 5, /* the size of the other numbers and the histogram, and these */
};

#define FLAG_BITS 6
#define FLAG_MASK ((1 << FLAG_BITS) - 1)

_Static_assert(REASON_NAMES_MAX <= 1 << (16 - FLAG_BITS), "an index fits beside the flags");

struct row_bytes {
	const uint8_t *start, *end;
};

struct row_cursor {
	struct count_row row;
	const uint8_t *stats, *next, *end;
	uint64_t pc;
	bool holds_stats;           /* @row may have more numbers than its exits */
	char pc_name[TEXT_HEX_MAX]; /* unlike other names, a PC's holds only until the next row */
};

static inline void row_cursor_begin(struct row_cursor *cursor, struct row_bytes bytes)
{
	cursor->row.reason = "";
	cursor->next = bytes.start;
	cursor->end = bytes.end;
	cursor->pc = 0;
	cursor->holds_stats = true;
}

CORE_INLINE const uint8_t *row_get_extras(struct count_row *row, unsigned int flags,
					  const uint8_t *in)
{
	if (flags & PACKED_KEY) {
		row->key.reason = varint_get(&in);
		row->key.kind = varint_get(&in);
		row->key.flags = varint_get(&in);
		row->key.value = varint_get(&in);
	}
	if (flags & PACKED_MORE) {
		row->esr = varint_get(&in) - 1;
		row->discount = varint_get(&in);
	}
	return in;
}

/*
 * Goes to the next row, if there is one. Of its numbers that gives only the exits, and a PC's name
 * is empty.
 */
CORE_INLINE bool row_cursor_skim(struct row_cursor *cursor)
{
	struct count_row *row = &cursor->row;
	const uint8_t *in = cursor->next;
	unsigned int flags, number;
	const char *name;

	if (in == cursor->end)
		return false;
	flags = in[0];
	number = (flags | in[1] << 8) >> FLAG_BITS;
	in += 2;
	row->key = KEY_OF_TEXT;
	if (flags & PACKED_INDEX) {
		name = reason_names[number];
	} else if (flags & PACKED_PC) {
		cursor->pc ^= word_get(&in, number);
		row->key = (struct key){ .kind = KIND_PC, .value = cursor->pc };
		name = "";
	} else {
		name = (const char *)in;
		in += number + 1;
	}
	row->cause = flags & PACKED_MEMBER ? name : NULL;
	if (!row->cause)
		row->reason = name;
	row->stats.exits = varint_get(&in);
	row->esr = UNKNOWN;
	row->discount = 0;
	if (flags & (PACKED_KEY | PACKED_MORE))
		in = row_get_extras(row, flags, in);
	number = flags & PACKED_STATS ? varint_get(&in) : 0;
	cursor->stats = in;
	cursor->next = in + number;
	return true;
}

/*
 * Two quick ways to skim the commonest rows, for a reader that knows what to expect. Each goes on
 * only if the next row is that one, with no key, ESR or discount, and then sets only its numbers.
 */

CORE_INLINE bool row_cursor_skim_reason(struct row_cursor *cursor, const char *reason)
{
	const uint8_t *in = cursor->next;
	unsigned int head = in[0] | in[1] << 8;
	size_t size;

	if (in == cursor->end || (head & FLAG_MASK & ~PACKED_STATS) != PACKED_INDEX ||
	    reason_names[head >> FLAG_BITS] != reason)
		return false;
	in += 2;
	cursor->row.reason = reason;
	cursor->row.stats.exits = varint_get(&in);
	size = head & PACKED_STATS ? varint_get(&in) : 0;
	cursor->stats = in;
	cursor->next = in + size;
	return true;
}

CORE_INLINE bool row_cursor_skim_pc(struct row_cursor *cursor, uint64_t pc)
{
	const uint8_t *in = cursor->next + 2;
	unsigned int head = in[-2] | in[-1] << 8;

	if (cursor->next == cursor->end || (head & FLAG_MASK) != (PACKED_MEMBER | PACKED_PC) ||
	    (cursor->pc ^ word_get(&in, head >> FLAG_BITS)) != pc)
		return false;
	cursor->pc = pc;
	cursor->row.stats.exits = varint_get(&in);
	cursor->stats = cursor->next = in;
	return true;
}

static inline bool row_cursor_has_only_exits(const struct row_cursor *cursor)
{
	return cursor->stats == cursor->next;
}

/* Gives a skimmed row the rest of its numbers. */
CORE_INLINE void row_cursor_unpack(struct row_cursor *cursor)
{
	struct count_row *row = &cursor->row;

	if (!row_cursor_has_only_exits(cursor)) {
		row->hist.bytes = stats_unpack(cursor->stats, &row->stats);
		row->hist.size = cursor->next - row->hist.bytes;
		cursor->holds_stats = true;
	} else if (cursor->holds_stats) {
		memcpy(stats_words(&row->stats), stats_words(&STATS_EMPTY),
		       STATS_WORDS * sizeof(uint64_t));
		row->hist = (struct packed_hist){ 0 };
		cursor->holds_stats = false;
	}
}

/* Adds the numbers of a skimmed row to @sum, and returns its histogram. */
static inline struct packed_hist row_cursor_add_to(const struct row_cursor *cursor,
						   struct stats *sum)
{
	const uint8_t *hist = cursor->next;

	if (row_cursor_has_only_exits(cursor))
		sum->exits = add_known(sum->exits, cursor->row.stats.exits);
	else
		hist = stats_add_packed(sum, cursor->row.stats.exits, cursor->stats);
	return (struct packed_hist){ .bytes = hist, .size = cursor->next - hist };
}

static inline bool row_cursor_has_halts(const struct row_cursor *cursor)
{
	return !row_cursor_has_only_exits(cursor) &&
	       !stats_packed_zero(cursor->stats, offsetof(struct stats, halt_ns));
}

/* Goes to the next row, whole. Returns false after the last. */
CORE_INLINE bool row_cursor_next(struct row_cursor *cursor)
{
	if (!row_cursor_skim(cursor))
		return false;
	row_cursor_unpack(cursor);
	if (cursor->row.key.kind == KIND_PC)
		cursor->row.cause = text_hex(cursor->pc_name, cursor->pc);
	return true;
}

#endif
