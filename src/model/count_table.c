// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/count_table.h"
#include "model/table_entry.h"

/* No hardware has so many reasons, but a damaged trace can. The rest count under REASON_REST. */
#define GROUPS_MAX 1024

/* A table's memory comes in pieces that fit into the holes which freed snapshots leave. */
#define CHUNK_SIZE 1000

/* The address differs from run to run, so a guest cannot choose keys that share a chain. */
static inline struct table_entry **chain_of(const struct count_table *table, struct key key,
					    uintptr_t owner)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t hash = (key.value + (uintptr_t)table->chains) * odd;

	hash = ((hash ^ hash >> 32) + key.head + (owner << 8)) * odd;
	return &table->chains[hash >> __builtin_clzll(table->nr_chains - 1)];
}

static inline struct table_entry *find(const struct count_table *table, struct key key,
				       uintptr_t owner, const char *name)
{
	struct table_entry *entry = table->chains ? *chain_of(table, key, owner) : NULL;

	while (entry && !(key_equal(&entry->key, &key) && entry->owner == owner &&
			  (!name || !strncmp(entry->name, name, EXIT_NAME_MAX - 1))))
		entry = entry->next;
	return entry;
}

struct table_entry *table_find_reason(const struct count_table *table, struct key reason)
{
	return find(table, reason, DIM_CAUSE, NULL);
}

static void link_entry(struct count_table *table, struct table_entry *entry)
{
	struct table_entry **chain = chain_of(table, entry->key, entry->owner);

	entry->next = *chain;
	*chain = entry;
}

static void *allocate(struct count_table *table, size_t size)
{
	return arena_alloc(&table->arena, CHUNK_SIZE, size);
}

const char *table_keep_name(struct count_table *table, const char *name)
{
	size_t length = strnlen(name, EXIT_NAME_MAX - 1);
	char *copy = allocate(table, length + 1);

	copy[length] = '\0';
	return memcpy(copy, name, length);
}

/* As xgrow(), for an array of pointers that begins with room for @least, a power of two. */
static void *grow(struct count_table *table, void *array, size_t count, size_t least)
{
	void *larger;

	if (!count)
		return allocate(table, least * sizeof(void *));
	if (count < least || count & (count - 1))
		return array;
	larger = allocate(table, 2 * count * sizeof(void *));
	return memcpy(larger, array, count * sizeof(void *));
}

static void add_chains(struct count_table *table)
{
	struct table_entry **old = table->chains, *next;
	size_t nr_old = table->nr_chains, size;

	table->nr_chains = nr_old ? 4 * nr_old : 64;
	size = table->nr_chains * sizeof(*table->chains);
	table->chains = memset(allocate(table, size), 0, size);
	for (size_t i = 0; i < nr_old; i++) {
		for (struct table_entry *entry = old[i]; entry; entry = next) {
			next = entry->next;
			link_entry(table, entry);
		}
	}
}

static struct table_entry *new_entry(struct count_table *table, struct key key, uintptr_t owner,
				     const char *name)
{
	struct table_entry *entry = table->spare;
	struct hist hist = { 0 };

	if (entry) {
		hist = entry->hist;
		hist_clear(&hist);
		table->spare = NULL;
	} else {
		entry = allocate(table, sizeof(*entry));
	}
	*entry = (struct table_entry){ .key = key,
				       .owner = owner,
				       .stats.min_ns = UNKNOWN,
				       .hist = hist,
				       .esr = UNKNOWN,
				       .origin = KEY_OF_TEXT,
				       .name = name };
	if (2 * ++table->nr_entries > table->nr_chains)
		add_chains(table);
	link_entry(table, entry);
	return entry;
}

/* Only a newcomer makes an entry leave before the end, so one spare keeps memory bounded. */
static void remove_entry(struct count_table *table, struct table_entry *entry)
{
	struct table_entry **link = chain_of(table, entry->key, entry->owner);

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	table->nr_entries--;
	table->spare = entry;
}

void count_table_release(struct count_table *table)
{
	arena_release(&table->arena);
	*table = (struct count_table){ 0 };
}

static struct table_group *new_group(struct count_table *table, struct table_entry *own)
{
	struct table_group *group = allocate(table, sizeof(*group));

	*group = (struct table_group){ .own = own };
	own->group = group;
	table->groups = grow(table, table->groups, table->nr_groups, 32);
	table->groups[table->nr_groups++] = group;
	return group;
}

void group_add_member(struct count_table *table, struct table_group *group,
		      struct table_entry *entry)
{
	group->members = grow(table, group->members, group->nr_members, 4);
	group->members[group->nr_members++] = entry;
}

/* @hist gets its memory from the table. */
static void add_to_hist(struct count_table *table, struct hist *hist, unsigned int bucket,
			uint64_t count)
{
	size_t length = hist_length_with(hist, bucket);

	if (length > hist->capacity) {
		uint64_t *old = hist->count;

		hist->capacity = min_u64(2 * length + 6, HIST_BUCKETS);
		hist->count = allocate(table, hist->capacity * sizeof(*old));
		if (old)
			memcpy(hist->count, old, hist->length * sizeof(*old));
	}
	hist_add(hist, bucket, count);
}

NOINLINE static void add_outside_hist(struct count_table *table, struct table_entry *entry,
				      unsigned int bucket, uint64_t count)
{
	if (!entry->hist.length && count <= ARRAY_SIZE(entry->few) - entry->nr_few) {
		while (count--)
			entry->few[entry->nr_few++] = bucket;
		return;
	}
	while (entry->nr_few)
		add_to_hist(table, &entry->hist, entry->few[--entry->nr_few], 1);
	add_to_hist(table, &entry->hist, bucket, count);
}

static inline void add_durations(struct count_table *table, struct table_entry *entry,
				 unsigned int bucket, uint64_t count)
{
	if (likely(hist_covers(&entry->hist, bucket)))
		hist_add(&entry->hist, bucket, count);
	else
		add_outside_hist(table, entry, bucket, count);
}

static void add_packed_hist(struct count_table *table, struct table_entry *entry,
			    struct packed_hist part)
{
	unsigned int bucket;
	uint64_t count;

	while (hist_next(&part, &bucket, &count))
		add_durations(table, entry, bucket, count);
}

struct packed_hist entry_pack_hist(const struct table_entry *entry, uint8_t buffer[HIST_PACKED_MAX])
{
	return entry->nr_few ? hist_pack_samples(entry->few, entry->nr_few, buffer)
			     : hist_pack(&entry->hist, buffer);
}

void entry_add_numbers(struct count_table *table, struct table_entry *sum,
		       const struct table_entry *part)
{
	uint8_t buffer[HIST_PACKED_MAX];

	stats_add(&sum->stats, &part->stats);
	if (part->stats.timed)
		add_packed_hist(table, sum, entry_pack_hist(part, buffer));
}

static uint64_t rank_of(const struct table_group *group, const struct table_entry *member)
{
	return dimension_weight(group->dimension, &member->stats) + member->bonus;
}

static void sift_down(struct table_group *group, size_t at)
{
	struct table_entry **heap = group->members, *moved = heap[at];

	for (size_t child; (child = 2 * at + 1) < group->nr_members; at = child) {
		if (child + 1 < group->nr_members &&
		    heap[child + 1]->heap_rank < heap[child]->heap_rank)
			child++;
		if (heap[child]->heap_rank >= moved->heap_rank)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

/* Puts it first, and returns its rank. Counting leaves the heap alone, so it is mended here. */
static uint64_t find_weakest(struct table_group *group)
{
	struct table_entry **heap = group->members;

	for (size_t i = group->nr_members; !group->is_heap && i--;) {
		heap[i]->heap_rank = rank_of(group, heap[i]);
		sift_down(group, i);
	}
	group->is_heap = true;
	while (heap[0]->heap_rank != rank_of(group, heap[0])) {
		heap[0]->heap_rank = rank_of(group, heap[0]);
		sift_down(group, 0);
	}
	return heap[0]->heap_rank;
}

struct table_entry *group_other(struct count_table *table, struct table_group *group)
{
	struct key key = key_beside(&group->own->key, KIND_OTHER, 0);

	if (!group->other)
		group->other = new_entry(table, key, group->own->owner, CAUSE_OTHER);
	return group->other;
}

/* Moves the first member's numbers to CAUSE_OTHER, and gives its place to @heir. */
static void replace_first(struct count_table *table, struct table_group *group,
			  struct table_entry *heir)
{
	struct table_entry *first = group->members[0];

	entry_add_numbers(table, group_other(table, group), first);
	remove_entry(table, first);
	group->members[0] = heir;
}

void group_keep_strongest(struct count_table *table, struct table_group *group, size_t count)
{
	while (group->nr_members > count) {
		find_weakest(group);
		group->nr_members--;
		replace_first(table, group, group->members[group->nr_members]);
		sift_down(group, 0);
	}
}

/*
 * Ranks that start from 0 can simply be added: a row that a full group lacks is then as strong as
 * its weakest, as Space-Saving has it.
 */
void group_settle_ranks(struct count_table *table, struct table_group *group)
{
	uint64_t floor;

	if (group->nr_members < CAUSES_MAX)
		return;
	group_keep_strongest(table, group, CAUSES_MAX);
	floor = find_weakest(group);
	for (size_t i = 0; i < group->nr_members; i++)
		group->members[i]->bonus -= floor;
	group->is_heap = false;
}

NOINLINE static struct table_entry *admit(struct count_table *table, enum dimension_id dimension,
					  struct key key)
{
	struct key reason = key_beside(&key, KIND_NONE, 0);
	struct table_entry *own = find(table, reason, dimension, NULL), *entry;
	struct table_group *group;

	if (!own && table->nr_groups >= GROUPS_MAX) {
		key = reason = (struct key){ .reason = REASON_REST };
		own = find(table, reason, dimension, NULL);
	}
	group = own ? own->group : new_group(table, new_entry(table, reason, dimension, NULL));
	group->dimension = dimension;
	if (key.kind == KIND_NONE)
		return group->own;
	if (key.kind == KIND_OTHER)
		return group_other(table, group);
	entry = new_entry(table, key, dimension, NULL);
	if (group->nr_members < CAUSES_MAX) {
		group_add_member(table, group, entry);
	} else {
		entry->bonus = entry->heap_rank = find_weakest(group);
		replace_first(table, group, entry);
		table->last = NULL;
	}
	return entry;
}

static inline struct table_entry *entry_by_key(struct count_table *table,
					       enum dimension_id dimension, struct key key)
{
	struct table_entry *entry = find(table, key, dimension, NULL);

	return likely(entry) ? entry : admit(table, dimension, key);
}

static inline struct key without_halt(struct key key)
{
	key.head &= ~(struct key){ .flags = KEY_HALT }.head;
	return key;
}

static void release_pc(struct count_table *table, struct table_entry *entry)
{
	if (entry->pc_exits)
		count_table_add_exits(table, DIM_PC, key_beside(&entry->key, KIND_PC, entry->pc),
				      entry->pc_exits);
	entry->pc_exits = 0;
}

void table_release_pcs(struct count_table *table)
{
	for (size_t i = 0, count = table->nr_groups; table->holds_pcs && i < count; i++) {
		struct table_group *group = table->groups[i];

		if (group->dimension != DIM_CAUSE)
			continue;
		release_pc(table, group->own);
		for (size_t j = 0; j < group->nr_members; j++)
			release_pc(table, group->members[j]);
	}
	table->holds_pcs = false;
}

/* While this holds, no cause can lose its entry, and so a PC that it holds. */
static inline bool is_roomy(const struct count_table *table)
{
	return table->nr_entries < CAUSES_MAX;
}

static inline struct table_entry *cause_entry(struct count_table *table, struct key key)
{
	if (unlikely(table->holds_pcs && !is_roomy(table)))
		table_release_pcs(table);
	return entry_by_key(table, DIM_CAUSE, key);
}

static inline void count_pc(struct count_table *table, struct table_entry *entry,
			    const struct exit *exit)
{
	if (entry->pc_exits && entry->pc == exit->pc) {
		entry->pc_exits++;
	} else if (!entry->pc_exits && is_roomy(table) && entry->key.kind != KIND_OTHER) {
		entry->pc = exit->pc;
		entry->pc_exits = 1;
		table->holds_pcs = true;
	} else {
		count_table_add_exits(table, DIM_PC, pc_key(exit), 1);
	}
}

void count_table_count(struct count_table *table, const struct exit *exit, uint64_t ns,
		       bool with_pc)
{
	struct key key = without_halt(exit->key);
	struct table_entry *entry = table->last;

	if (!entry || !key_equal(&entry->key, &key))
		entry = table->last = cause_entry(table, key);
	if (entry->esr == UNKNOWN)
		entry->esr = exit->esr;
	stats_count(&entry->stats, exit, ns);
	if (ns != UNKNOWN)
		add_durations(table, entry, hist_bucket(ns), 1);
	if (with_pc && exit->uncounted && exit->pc != UNKNOWN)
		count_pc(table, entry, exit);
}

void count_table_add(struct count_table *table, struct key key, uint64_t esr,
		     const struct stats *stats, const struct hist *hist)
{
	struct table_entry *entry = cause_entry(table, without_halt(key));

	entry->esr = min_u64(entry->esr, esr);
	stats_add(&entry->stats, stats);
	for (unsigned int i = 0; hist && i < hist->length; i++) {
		if (hist->count[i])
			add_durations(table, entry, hist->first + i, hist->count[i]);
	}
}

void count_table_add_in(struct count_table *table, enum dimension_id dimension, struct key key,
			const struct stats *stats)
{
	stats_add(&entry_by_key(table, dimension, without_halt(key))->stats, stats);
}

void count_table_add_exits(struct count_table *table, enum dimension_id dimension, struct key key,
			   uint64_t exits)
{
	entry_by_key(table, dimension, key)->stats.exits += exits;
}

/* Of as much of @name as an entry keeps. */
static struct key hash_name(const char *name)
{
	return (struct key){ .kind = KIND_TEXT, .value = text_hash(name, EXIT_NAME_MAX - 1) };
}

static struct table_entry *entry_by_name(struct count_table *table, const char *reason,
					 const char *cause)
{
	struct key key = hash_name(reason);
	struct table_entry *entry = find(table, key, 0, reason);
	struct table_group *group =
		entry ? entry->group
		      : new_group(table, new_entry(table, key, 0, table_keep_name(table, reason)));

	if (!cause)
		return group->own;
	if (!strcmp(cause, CAUSE_OTHER))
		return group_other(table, group);
	key = hash_name(cause);
	entry = find(table, key, (uintptr_t)group, cause);
	if (!entry) {
		entry = new_entry(table, key, (uintptr_t)group, table_keep_name(table, cause));
		group_add_member(table, group, entry);
	}
	return entry;
}

void count_table_add_row(struct count_table *table, const struct count_row *row)
{
	struct table_entry *entry;

	if (row->cause && !row->cause[0])
		return;
	entry = entry_by_name(table, row->reason, row->cause);
	entry->origin = row->key;
	/* The least, so that the result does not depend on the order of adding. */
	entry->esr = min_u64(entry->esr, row->esr);
	entry->bonus -= row->discount;
	stats_add(&entry->stats, &row->stats);
	add_packed_hist(table, entry, row->hist);
}

void count_table_add_rows(struct count_table *table, const struct packed_rows *rows)
{
	packed_rows_for_each(cursor, rows)
		count_table_add_row(table, &cursor.row);
}
