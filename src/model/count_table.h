/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_COUNT_TABLE_H
#define KVMTOP_MODEL_COUNT_TABLE_H

/*
 * The bounded table of top keys, for intervals and for totals. It follows the Space-Saving rule:
 * in a group of CAUSES_MAX members a newcomer replaces the weakest and inherits its rank, and the
 * numbers that leave join CAUSE_OTHER. So totals are exact, and a key that has more than one in
 * CAUSES_MAX of its group's exits has a row, however late it comes. Each vCPU has its own table.
 *
 * A table is filled either by key or by name, until it is emptied.
 */

#include "base/arena.h"
#include "model/packed_rows.h"

/* All zero is empty, and an empty table holds no memory. */
struct count_table {
	struct table_entry *last; /* of the latest exit */
	struct table_entry **chains;
	size_t nr_chains, nr_entries;
	struct table_group **groups;
	size_t nr_groups;
	struct table_entry *spare; /* one that has left */
	struct obstack arena;
	bool holds_pcs; /* some are counted in their causes' entries */
};

/* Empties it without packing. */
void count_table_release(struct count_table *table);

/*
 * By key. KIND_NONE is an exit without a cause, and KIND_OTHER one whose cause found no room.
 * KEY_HALT parts no rows.
 */

/* One exit, or what is left to count of it. @ns is its duration, or UNKNOWN. */
void count_table_count(struct count_table *table, const struct exit *exit, uint64_t ns,
		       bool with_pc);
/* Exits that were summed elsewhere. @hist may be NULL. */
void count_table_add(struct count_table *table, struct key key, uint64_t esr,
		     const struct stats *stats, const struct hist *hist);
/* Adds to another dimension. For one that is not by reason, the key's reason must be 0. */
void count_table_add_in(struct count_table *table, enum dimension_id dimension, struct key key,
			const struct stats *stats);
/* The same for one that only counts exits. The sum is modulo 2^64, so exits can be taken back. */
void count_table_add_exits(struct count_table *table, enum dimension_id dimension, struct key key,
			   uint64_t exits);

/* Names the rows and moves them to @rows. @knows is of enum knowledge. @blocks may be NULL. */
void count_table_pack(struct count_table *table, const struct exit_names *names, unsigned int knows,
		      struct block_source *blocks, struct packed_rows *rows[NR_DIMENSIONS]);

/*
 * By name, for one dimension. Nothing is evicted before the rows are taken. A member does not add
 * to its group: add both. A member whose group is never added is dropped.
 */
void count_table_add_row(struct count_table *table, const struct count_row *row);
void count_table_add_rows(struct count_table *table, const struct packed_rows *rows);
/* Empties the table. Rows with nothing to report are left out. */
struct packed_rows *count_table_take(struct count_table *table, enum dimension_id dimension);

#endif
