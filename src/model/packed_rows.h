/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_PACKED_ROWS_H
#define KVMTOP_MODEL_PACKED_ROWS_H

/*
 * A vCPU's rows of one dimension, packed at some 30 bytes each, which is what lets a large host
 * keep a history. Rows are matched by name, so they may come from other kernels and from logs. A
 * member's name is stored in its row, a PC's as a number. A count_table makes the rows.
 */

#include "base/shared_block.h"
#include "model/dimension.h"
#include "model/row_cursor.h"

/* For exits that a log counts without saying why. */
#define REASON_UNKNOWN "(unknown)"
/* Among the last exits, a return to the VMM from an entry that failed. */
#define REASON_NO_EXIT "(no exit)"

/* A member's address, port or the like: from its key, else from its name. UNKNOWN without one. */
uint64_t count_row_number(const struct count_row *row);

/* Immutable and shared by counting references. NULL is the empty list. */
struct packed_rows;

struct packed_rows *packed_rows_ref(struct packed_rows *rows);
void packed_rows_unref(struct packed_rows *rows);
size_t packed_rows_bytes(const struct packed_rows *rows);
/* The sum of the reasons' exits. */
uint64_t packed_rows_exits(const struct packed_rows *rows);

struct row_bytes packed_rows_open(const struct packed_rows *rows);

static inline struct row_cursor packed_rows_begin(const struct packed_rows *rows)
{
	struct row_cursor cursor;

	row_cursor_begin(&cursor, packed_rows_open(rows));
	return cursor;
}

/* Reasons come in strcmp() order, each followed by its causes in that order; see @cursor.row. */
#define packed_rows_for_each(cursor, rows)                                                         \
	for (struct row_cursor cursor = packed_rows_begin(rows); row_cursor_next(&(cursor));)
#define packed_rows_skim_each(cursor, rows)                                                        \
	for (struct row_cursor cursor = packed_rows_begin(rows); row_cursor_skim(&(cursor));)

/* Packs rows that come in that order. It points into itself, so it cannot be copied. */
struct row_packer {
	uint8_t *bytes;
	size_t size, capacity;
	uint64_t exits;
	uint64_t pc;         /* the latest */
	uint8_t first[8192]; /* most lists need no more, and so only one allocation, at the end */
};

void row_packer_begin(struct row_packer *packer);
void row_packer_add(struct row_packer *packer, const struct count_row *row);
struct packed_rows *row_packer_finish(struct row_packer *packer);
/* The same for an interval's lists, which come and go together. @blocks may be NULL. */
struct packed_rows *row_packer_finish_in(struct row_packer *packer, struct block_source *blocks);
/* Replaces a list that shares its block with a copy, for one that is to outlast its interval. */
void packed_rows_leave_block(struct packed_rows **rows);

/*
 * A chain stands for the sum of its parts before that is worked out, which row_sum.h does. It has
 * their exits, but no rows to walk. Making one takes over both references, and @later is no chain.
 */
#define CHAIN_MAX 17
struct packed_rows *packed_rows_chain(struct packed_rows *earlier, struct packed_rows *later);
/* 1 for a list that is no chain, and 0 for the empty one. */
size_t packed_rows_nr_parts(const struct packed_rows *rows);
/* The earliest comes first. */
void packed_rows_open_parts(const struct packed_rows *chain, struct row_bytes parts[CHAIN_MAX]);

#endif
