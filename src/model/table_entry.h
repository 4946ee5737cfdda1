/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_TABLE_ENTRY_H
#define KVMTOP_MODEL_TABLE_ENTRY_H

/* The inside of a count table, which count_table.c fills and count_table_pack.c empties. */

#include "model/packed_rows.h"

/* For the reasons that find no room. SVM uses -1. */
#define REASON_REST INT32_MAX

struct count_table;

/* An entry is found by its key and its owner, and by its name if it has one. */
struct table_entry {
	struct key key;  /* in a table by name: KIND_TEXT, with the name's hash */
	uintptr_t owner; /* by key: the dimension; by name: the group, or 0 for a group's own */
	struct table_entry *next;
	struct stats stats;
	struct hist hist;
	/* Most rows have few durations. Their buckets wait here, and need no histogram. */
	uint8_t nr_few, few[15];
	uint64_t esr;
	uint64_t bonus; /* its rank less its weight, modulo 2^64 */
	union {
		uint64_t heap_rank;        /* of a member: its rank when the heap last placed it */
		struct table_group *group; /* of a group's own entry */
	};
	union {
		struct key origin; /* in a table by name: the key of its rows */
		/* By key: most causes have one PC, which needs no entry until the end. */
		struct {
			uint64_t pc, pc_exits;
		};
	};
	const char *name; /* in a table by key, NULL until the end */
};

struct table_group {
	struct table_entry *own;   /* by key: the exits without a cause; by name: the whole group */
	struct table_entry *other; /* or NULL */
	struct table_entry **members;
	uint32_t nr_members;
	uint8_t dimension;
	bool is_heap; /* the members are, with the least heap_rank first */
};

/* In a table by key: the own entry of a group of DIM_CAUSE, or NULL. */
struct table_entry *table_find_reason(const struct count_table *table, struct key reason);
/* Returns a copy that lasts until the table is emptied. */
const char *table_keep_name(struct count_table *table, const char *name);
/* Gives the PCs that causes hold their own entries. */
void table_release_pcs(struct count_table *table);

void group_add_member(struct count_table *table, struct table_group *group,
		      struct table_entry *entry);
/* Its entry for CAUSE_OTHER, which is made if need be. */
struct table_entry *group_other(struct count_table *table, struct table_group *group);
/* Moves all but @count members to CAUSE_OTHER. */
void group_keep_strongest(struct count_table *table, struct table_group *group, size_t count);
/* If the group is full, keeps CAUSES_MAX members and ranks them from 0. */
void group_settle_ranks(struct count_table *table, struct table_group *group);

void entry_add_numbers(struct count_table *table, struct table_entry *sum,
		       const struct table_entry *part);
struct packed_hist entry_pack_hist(const struct table_entry *entry,
				   uint8_t buffer[HIST_PACKED_MAX]);

#endif
