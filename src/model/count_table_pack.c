// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The end of a count table: its entries get their names, and are packed in the order of these. */

#include <stdlib.h>
#include <string.h>

#include "model/count_table.h"
#include "model/reason_names.h"
#include "model/table_entry.h"

static int by_name(const void *left, const void *right)
{
	return strcmp((*(struct table_entry *const *)left)->name,
		      (*(struct table_entry *const *)right)->name);
}

static int by_group_name(const void *left, const void *right)
{
	const struct table_group *a = *(struct table_group *const *)left;
	const struct table_group *b = *(struct table_group *const *)right;

	return a->dimension != b->dimension ? COMPARE(a->dimension, b->dimension)
					    : strcmp(a->own->name, b->own->name);
}

/* Several keys can have one name, so this also sums the members that do. */
static void sort_members(struct count_table *table, struct table_group *group)
{
	struct table_entry **members = group->members;
	size_t kept = 1;

	if (group->nr_members < 2)
		return;
	qsort(members, group->nr_members, sizeof(*members), by_name);
	for (size_t i = 1; i < group->nr_members; i++) {
		struct table_entry *last = members[kept - 1];

		if (by_name(&last, &members[i])) {
			members[kept++] = members[i];
			continue;
		}
		entry_add_numbers(table, last, members[i]);
		last->origin = members[i]->origin;
		last->esr = min_u64(last->esr, members[i]->esr);
		last->bonus += members[i]->bonus;
	}
	group->nr_members = kept;
	group->is_heap = false;
}

static void join_groups(struct count_table *table, struct table_group *sum,
			const struct table_group *part)
{
	entry_add_numbers(table, sum->own, part->own);
	if (part->other)
		entry_add_numbers(table, group_other(table, sum), part->other);
	for (size_t i = 0; i < part->nr_members; i++)
		group_add_member(table, sum, part->members[i]);
}

/* @reason is NULL for a group's own entry. Returns whether there was anything to report. */
static bool pack_entry(struct row_packer *packer, struct table_entry *entry, const char *reason,
		       unsigned int knows)
{
	uint8_t buffer[HIST_PACKED_MAX];
	struct count_row row;

	stats_limit(&entry->stats, knows);
	if (!stats_has_news(&entry->stats))
		return false;
	row.reason = reason ? reason : entry->name;
	row.cause = reason ? entry->name : NULL;
	row.esr = entry->key.kind == KIND_OTHER ? UNKNOWN : entry->esr;
	row.stats = entry->stats;
	row.hist = entry_pack_hist(entry, buffer);
	row.key = entry->origin;
	row.discount = -entry->bonus;
	row_packer_add(packer, &row);
	return true;
}

static void pack_group(struct count_table *table, struct row_packer *packer,
		       struct table_group *group, unsigned int knows)
{
	struct table_entry *other;

	if (!pack_entry(packer, group->own, NULL, knows))
		return;
	sort_members(table, group);
	if (group->nr_members >= CAUSES_MAX) {
		group_settle_ranks(table, group);
		sort_members(table, group);
	}
	other = group->other;
	for (size_t i = 0; i < group->nr_members; i++) {
		if (other && by_name(&other, &group->members[i]) < 0) {
			pack_entry(packer, other, group->own->name, knows);
			other = NULL;
		}
		if (*group->members[i]->name)
			pack_entry(packer, group->members[i], group->own->name, knows);
	}
	if (other)
		pack_entry(packer, other, group->own->name, knows);
}

/* Every entry has its name, and a group's own includes its members. */
static void pack_groups(struct count_table *table, unsigned int knows, struct block_source *blocks,
			struct packed_rows *rows[NR_DIMENSIONS])
{
	struct table_group **groups = table->groups;
	size_t next = 0;

	if (table->nr_groups > 1)
		qsort(groups, table->nr_groups, sizeof(*groups), by_group_name);
	for_each_dimension(id) {
		/* Nothing is unknown of a dimension that only counts exits. */
		bool only_counts = dimensions[id].metrics == METRIC_BIT(METRIC_EXITS);
		struct row_packer packer;

		row_packer_begin(&packer);
		while (next < table->nr_groups && groups[next]->dimension == id) {
			struct table_group *group = groups[next++];

			while (next < table->nr_groups && !by_group_name(&group, &groups[next]))
				join_groups(table, group, groups[next++]);
			pack_group(table, &packer, group, only_counts ? KNOWS_ALL : knows);
		}
		rows[id] = row_packer_finish_in(&packer, blocks);
	}
	count_table_release(table);
}

struct packed_rows *count_table_take(struct count_table *table, enum dimension_id dimension)
{
	struct packed_rows *rows[NR_DIMENSIONS];

	for (size_t i = 0; i < table->nr_groups; i++)
		table->groups[i]->dimension = dimension;
	pack_groups(table, KNOWS_ALL, NULL, rows);
	return rows[dimension];
}

static const char *name_of_group(struct count_table *table, const struct table_group *group,
				 const struct exit_names *names)
{
	const struct table_entry *namesake;
	char name[EXIT_NAME_MAX];
	int index;

	if (group->own->key.reason == REASON_REST)
		return REASON_UNKNOWN;
	if (!dimensions[group->dimension].by_reason)
		return GROUP_ALL;
	namesake = table_find_reason(table, group->own->key);
	if (namesake && namesake->name)
		return namesake->name;
	arch_reason_name(names, group->own->key, name);
	index = reason_names_index(name);
	return index < 0 ? table_keep_name(table, name) : reason_names[index];
}

/* Gives a group of a table by key the form that it would have in one by name. */
static void name_group(struct count_table *table, struct table_group *group,
		       const struct exit_names *names)
{
	char name[EXIT_NAME_MAX];

	group->own->name = name_of_group(table, group, names);
	group->own->origin = KEY_OF_TEXT;
	if (group->other) {
		group->other->origin = group->other->key;
		entry_add_numbers(table, group->own, group->other);
	}
	for (size_t i = 0; i < group->nr_members; i++) {
		struct table_entry *member = group->members[i];

		dimensions[group->dimension].name(names->arch, member->key, name);
		member->name = table_keep_name(table, name);
		member->origin = member->key;
		entry_add_numbers(table, group->own, member);
	}
}

void count_table_pack(struct count_table *table, const struct exit_names *names, unsigned int knows,
		      struct block_source *blocks, struct packed_rows *rows[NR_DIMENSIONS])
{
	table_release_pcs(table);
	for (size_t i = 0; i < table->nr_groups; i++) {
		struct table_group *group = table->groups[i];

		group_settle_ranks(table, group);
		group_keep_strongest(table, group, dimensions[group->dimension].interval_rows);
		name_group(table, group, names);
	}
	pack_groups(table, knows, blocks, rows);
}
