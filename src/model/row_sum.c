// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/arena.h"
#include "base/hash.h"
#include "model/reason_names.h"
#include "model/row_sum.h"

/* Most sums fit into one piece of this size, which is on the stack. */
#define CHUNK_SIZE 32768

/* One row of a sum. Groups, and each group's members, are lists in the order of their names. */
struct entry {
	struct entry *next;
	struct count_row row;
	struct entry *members;
	struct packed_hist *hists; /* those of its parts, once there are two */
	size_t nr_hists;
};

struct sum {
	enum dimension_id dimension;
	size_t nr_parts;
	struct entry *groups;
	char *room; /* what is left of the first piece */
	size_t room_size;
	struct obstack arena;
};

/* As strcmp() on their names: by the leading digits, and then by length. */
static inline int compare_pcs(uint64_t a, uint64_t b)
{
	int zeros_a, zeros_b;

	/* Most have their highest bit in common. */
	if (likely((a ^ b) <= (a & b)))
		return COMPARE(a, b);
	zeros_a = __builtin_clzll(a | 1) & ~3;
	zeros_b = __builtin_clzll(b | 1) & ~3;
	return a << zeros_a != b << zeros_b ? COMPARE(a << zeros_a, b << zeros_b)
					    : zeros_b - zeros_a;
}

NOINLINE static int compare_names(const struct count_row *a, const struct count_row *b)
{
	char name[TEXT_HEX_MAX];

	return strcmp(a->key.kind == KIND_PC ? text_hex(name, a->key.value) : a->cause,
		      b->key.kind == KIND_PC ? text_hex(name, b->key.value) : b->cause);
}

static inline int compare_members(const struct count_row *a, const struct count_row *b)
{
	if (a->key.kind != KIND_PC || b->key.kind != KIND_PC)
		return compare_names(a, b);
	return compare_pcs(a->key.value, b->key.value);
}

static inline void *allocate(struct sum *sum, size_t size)
{
	size = roundup(size, sizeof(uint64_t));
	if (unlikely(size > sum->room_size))
		return arena_alloc(&sum->arena, CHUNK_SIZE, size);
	sum->room_size -= size;
	sum->room += size;
	return sum->room - size;
}

static struct entry *insert(struct sum *sum, struct entry **link, const struct count_row *row)
{
	struct entry *entry = allocate(sum, sizeof(*entry));

	entry->next = *link;
	entry->row = *row;
	entry->members = NULL;
	entry->nr_hists = 0;
	return *link = entry;
}

static inline void add_hist(struct sum *sum, struct entry *entry, struct packed_hist hist)
{
	if (!hist.size)
		return;
	if (!entry->nr_hists) {
		entry->hists = allocate(sum, sum->nr_parts * sizeof(*entry->hists));
		entry->hists[entry->nr_hists++] = entry->row.hist;
	}
	entry->hists[entry->nr_hists++] = hist;
}

/* Adds the skimmed row to the list that goes on at @link, and returns its entry. */
CORE_INLINE struct entry *add_row(struct sum *sum, struct entry **link, struct row_cursor *cursor,
				  bool is_member)
{
	const struct count_row *row = &cursor->row;
	struct entry *entry;
	int order = 1;

	for (; (entry = *link); link = &entry->next) {
		order = is_member ? compare_members(&entry->row, row)
				  : reason_names_compare(entry->row.reason, row->reason);
		if (order >= 0)
			break;
	}
	if (order) {
		row_cursor_unpack(cursor);
		return insert(sum, link, row);
	}
	entry->row.esr = min_u64(entry->row.esr, row->esr);
	entry->row.discount += row->discount;
	add_hist(sum, entry, row_cursor_add_to(cursor, &entry->row.stats));
	return entry;
}

/* Parts mostly have the same rows, so the next group and its first member are expected. */
static void add_part(struct sum *sum, struct row_bytes bytes)
{
	struct entry **groups = &sum->groups, **members = NULL;
	struct row_cursor cursor;

	row_cursor_begin(&cursor, bytes);
	for (;;) {
		struct entry *group = *groups, *first;

		if (group && row_cursor_skim_reason(&cursor, group->row.reason)) {
			add_hist(sum, group, row_cursor_add_to(&cursor, &group->row.stats));
		} else if (!row_cursor_skim(&cursor)) {
			return;
		} else if (!cursor.row.cause) {
			group = add_row(sum, groups, &cursor, false);
		} else {
			members = members ? &add_row(sum, members, &cursor, true)->next : NULL;
			continue;
		}
		groups = &group->next;
		members = &group->members;
		first = *members;
		if (first && first->row.key.kind == KIND_PC &&
		    row_cursor_skim_pc(&cursor, first->row.key.value)) {
			row_cursor_add_to(&cursor, &first->row.stats);
			members = &first->next;
		}
	}
}

/* The row's histogram then lasts as long as @buffer is not used again. */
static const struct count_row *finish_row(struct entry *entry, uint8_t buffer[HIST_PACKED_MAX])
{
	if (entry->nr_hists)
		entry->row.hist = hist_sum_packed(entry->hists, entry->nr_hists, buffer);
	return &entry->row;
}

static uint64_t rank_of(const struct sum *sum, const struct count_row *member)
{
	return dimension_weight(sum->dimension, &member->stats) - member->discount;
}

static int compare_with_other(const struct count_row *member)
{
	return member->key.kind == KIND_PC ? strcmp("0x", CAUSE_OTHER)
					   : strcmp(member->cause, CAUSE_OTHER);
}

/* The rank of the weakest member that a full group keeps, and how many of that rank it keeps. */
struct floor {
	uint64_t rank;
	size_t places; /* 0 if the group is not full */
};

/*
 * Quickselect, for the @limit highest of @count ranks. It overwrites them. Their address differs
 * from run to run, so a guest cannot choose ranks that make every pivot a bad one.
 */
static struct floor select_floor(uint64_t *ranks, size_t count, size_t limit)
{
	while (count && count >= limit) {
		uint64_t pivot = ranks[hash_number((uintptr_t)ranks + count) % count];
		size_t higher = 0, equal = 0, kept = 0;

		for (size_t i = 0; i < count; i++) {
			higher += ranks[i] > pivot;
			equal += ranks[i] == pivot;
		}
		if (higher < limit && higher + equal >= limit)
			return (struct floor){ pivot, limit - higher };
		for (size_t i = 0; i < count; i++) {
			uint64_t rank = ranks[kept] = ranks[i];

			kept += higher >= limit ? rank > pivot : rank < pivot;
		}
		if (higher < limit)
			limit -= higher + equal;
		count = kept;
	}
	return (struct floor){ 0 };
}

static struct floor find_floor(struct sum *sum, const struct entry *group)
{
	size_t limit = dimensions[sum->dimension].total_rows, count = 0;
	uint64_t *ranks;

	for (const struct entry *member = group->members; member; member = member->next)
		count++;
	if (count < limit)
		return (struct floor){ 0 };
	ranks = allocate(sum, count * sizeof(*ranks));
	count = 0;
	for (const struct entry *member = group->members; member; member = member->next) {
		if (compare_with_other(&member->row))
			ranks[count++] = rank_of(sum, &member->row);
	}
	return select_floor(ranks, count, limit);
}

/* Moves the members below @floor to CAUSE_OTHER, and ranks the rest from 0. */
static void evict(struct sum *sum, struct entry *group, struct floor floor)
{
	struct count_row other = {
		.cause = CAUSE_OTHER, .esr = UNKNOWN, .stats = STATS_EMPTY, .key = KEY_OF_TEXT
	};
	struct entry **link = &group->members, *member;
	uint8_t buffer[HIST_PACKED_MAX];
	struct hist hist = { 0 };
	bool has_other = false;

	while ((member = *link)) {
		uint64_t rank = rank_of(sum, &member->row);

		if (!compare_with_other(&member->row) || rank < floor.rank ||
		    (rank == floor.rank && !floor.places)) {
			stats_add(&other.stats, &member->row.stats);
			hist_add_packed(&hist, finish_row(member, buffer)->hist);
			*link = member->next;
			has_other = true;
			continue;
		}
		floor.places -= rank == floor.rank;
		member->row.discount += floor.rank;
		link = &member->next;
	}
	if (!has_other)
		return;
	other.hist = hist_pack(&hist, buffer);
	other.hist.bytes = memcpy(allocate(sum, other.hist.size), buffer, other.hist.size);
	hist_release(&hist);
	for (link = &group->members; *link && compare_with_other(&(*link)->row) < 0;)
		link = &(*link)->next;
	insert(sum, link, &other);
}

static struct packed_rows *sum_parts(const struct packed_rows *chain, enum dimension_id dimension)
{
	_Alignas(uint64_t) char room[CHUNK_SIZE];
	struct sum sum = { .dimension = dimension,
			   .nr_parts = packed_rows_nr_parts(chain),
			   .room = room,
			   .room_size = sizeof(room) };
	struct row_bytes parts[CHAIN_MAX];
	struct row_packer packer;
	uint8_t buffer[HIST_PACKED_MAX];

	row_packer_begin(&packer);
	packed_rows_open_parts(chain, parts);
	/* The latest part that has a row gives its key. */
	for (size_t i = sum.nr_parts; i--;)
		add_part(&sum, parts[i]);
	for (struct entry *group = sum.groups; group; group = group->next) {
		struct floor floor = find_floor(&sum, group);

		if (floor.places)
			evict(&sum, group, floor);
		row_packer_add(&packer, finish_row(group, buffer));
		for (struct entry *member = group->members; member; member = member->next)
			row_packer_add(&packer, finish_row(member, buffer));
	}
	arena_release(&sum.arena);
	return row_packer_finish(&packer);
}

void packed_rows_settle(struct packed_rows **rows, enum dimension_id dimension)
{
	struct packed_rows *chain = *rows;

	if (packed_rows_nr_parts(chain) < 2)
		return;
	*rows = sum_parts(chain, dimension);
	packed_rows_unref(chain);
}

void packed_rows_defer(struct packed_rows **sum, struct packed_rows *part,
		       enum dimension_id dimension)
{
	if (!packed_rows_ref(part))
		return;
	if (!*sum) {
		*sum = part;
		return;
	}
	packed_rows_settle(&part, dimension);
	if (packed_rows_nr_parts(*sum) == CHAIN_MAX)
		packed_rows_settle(sum, dimension);
	*sum = packed_rows_chain(*sum, part);
}

void packed_rows_add(struct packed_rows **sum, struct packed_rows *part,
		     enum dimension_id dimension)
{
	packed_rows_defer(sum, part, dimension);
	packed_rows_settle(sum, dimension);
}
