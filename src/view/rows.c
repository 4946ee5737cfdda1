// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "model/reason_names.h"
#include "view/baseline.h"
#include "view/row.h"
#include "view/rows.h"

struct reason_count {
	const char *name;
	uint64_t exits;
};

/* What making the rows of VMs or vCPUs needs, kept from one to the next. */
struct thread_sum {
	struct exit_sum sum;
	struct reason_count *reasons; /* in strcmp() order, as a vCPU's are */
	size_t nr_reasons, capacity;
	size_t next; /* where the search for the vCPU's next reason begins */
};

NOINLINE static void seek_and_count(struct thread_sum *all, const char *reason, uint64_t exits)
{
	int order = 1;

	while (all->next < all->nr_reasons &&
	       (order = reason_names_compare(all->reasons[all->next].name, reason)) < 0)
		all->next++;
	if (order) {
		if (all->nr_reasons == all->capacity) {
			all->capacity = 2 * all->capacity + 32;
			all->reasons =
				xreallocarray(all->reasons, all->capacity, sizeof(*all->reasons));
		}
		memmove(all->reasons + all->next + 1, all->reasons + all->next,
			(all->nr_reasons++ - all->next) * sizeof(*all->reasons));
		all->reasons[all->next] = (struct reason_count){ .name = reason };
	}
	all->reasons[all->next++].exits += exits;
}

/* The vCPUs of a VM mostly have the same reasons. */
static void count_reason(struct exit_sum *sum, const char *reason, uint64_t exits)
{
	struct thread_sum *all = container_of(sum, struct thread_sum, sum);

	if (all->next < all->nr_reasons && all->reasons[all->next].name == reason)
		all->reasons[all->next++].exits += exits;
	else
		seek_and_count(all, reason, exits);
}

static void find_top_reason(struct row *row, const struct thread_sum *all)
{
	for (size_t i = 0; i < all->nr_reasons; i++) {
		if (all->reasons[i].exits > row->top_exits) {
			row->top_exits = all->reasons[i].exits;
			row->top_reason = all->reasons[i].name;
		}
	}
	if (row->top_reason && row->stats.exits != UNKNOWN)
		snprintf(row->top, sizeof(row->top), "%s %d%%", row->top_reason,
			 (int)(100 * ratio(row->top_exits, row->stats.exits) + 0.5));
}

/*
 * Sums the time in which the vCPUs existed. Where only some know a part, the others' time is in
 * another part, so the sum holds.
 */
static void sum_time(struct row *row)
{
	for (int part = 0; part < TIME_PARTS; part++) {
		uint64_t sum = 0;
		bool known = false;

		for (size_t i = 0; i < row->vcpus.count; i++) {
			uint64_t ns = row->vcpus.items[i].time_ns[part];

			if (ns != UNKNOWN) {
				sum = add_known(sum, ns);
				known = true;
			}
		}
		for (size_t i = 0; part == TIME_UNKNOWN && sum != UNKNOWN && i < row->vcpus.count;
		     i++)
			sum -= min_u64(sum, row->vcpus.items[i].absent_ns);
		row->time_ns[part] = known ? sum : UNKNOWN;
		row->span_ns = add_known(row->span_ns, sum);
	}
}

static struct row *add_thread_row(struct table *table, const struct vm *vm, struct vcpu_range vcpus,
				  struct thread_sum *all)
{
	struct row *row = table_add_row(table);

	row->vm = vm;
	row->vcpus = vcpus;
	all->sum = EXIT_SUM_EMPTY;
	all->sum.on_reason = count_reason;
	all->nr_reasons = 0;
	for (size_t i = 0; i < vcpus.count; i++) {
		all->next = 0;
		exit_sum_add(&all->sum, vcpus.items[i].rows[DIM_CAUSE], &table->scope);
	}
	exit_sum_finish(&all->sum, &table->scope);
	row->stats = all->sum.all;
	row->timing = exit_sum_cost(&all->sum);
	find_top_reason(row, all);
	sum_time(row);
	return row;
}

static void compare_threads(struct row *row, const struct scope *scope, const struct vm *base,
			    bool whole_vm)
{
	struct exit_sum sum = EXIT_SUM_EMPTY;
	struct vcpu_range vcpus = { base->vcpus, base->nr_vcpus };

	if (!whole_vm) {
		vcpus = baseline_vcpu(base, row->vcpus.count ? row->vcpus.items->id : UNKNOWN_ID);
		if (!vcpus.count)
			return;
	}
	for (size_t i = 0; i < vcpus.count; i++)
		exit_sum_add(&sum, vcpus.items[i].rows[DIM_CAUSE], scope);
	exit_sum_finish(&sum, scope);
	sum.cost = exit_sum_cost(&sum);
	row->base = (struct row_base){ true, sum.all.exits, stats_avg_ns(&sum.cost), vcpus };
}

/* A side that was not asked for causes has not lost them. */
static bool causes_compare(const struct table *table)
{
	return (table->snapshot->detail == DETAIL_CAUSES) ==
	       (table->baseline->detail == DETAIL_CAUSES);
}

void rows_by_thread(struct table *table, const struct query *query)
{
	const struct scope *scope = &table->scope;
	struct vm_range vms = scope_vms(table->snapshot, scope);
	struct baseline_index index = { 0 };
	struct thread_sum all = { 0 };

	if (query->baseline && (!*scope->cause || causes_compare(table)))
		index = baseline_index(table->baseline);
	for (size_t i = 0; i < vms.count; i++) {
		const struct vm *vm = &vms.items[i], *base = baseline_vm(&index, vm);
		struct vcpu_range vcpus = scope_vcpus(vm, scope);
		struct row *row;

		snapshot_prefetch(table->snapshot, vm);
		if (table->view->has & ROW_WHOLE_VM) {
			row = add_thread_row(table, vm, vcpus, &all);
			if (base)
				compare_threads(row, scope, base, !scope->has_vcpu);
			continue;
		}
		for (size_t j = 0; j < vcpus.count; j++) {
			row = add_thread_row(table, vm, (struct vcpu_range){ &vcpus.items[j], 1 },
					     &all);
			if (base)
				compare_threads(row, scope, base, vcpus.items[j].weight > 1);
		}
		if (vm->other_threads.count &&
		    (!scope->has_vcpu || scope->tid == SCOPE_OTHER_THREADS))
			add_thread_row(table, vm, (struct vcpu_range){ 0 }, &all)->other_threads =
				true;
	}
	baseline_index_release(&index);
	free(all.reasons);
}

/* Whether the rows are the members of groups, and not the groups. */
static bool lists_members(const struct table *table)
{
	return table->view->dimension != DIM_CAUSE || (table->view->has & ROW_CAUSE) ||
	       *table->scope.cause;
}

static void collect(struct count_table *set, struct vcpu_range vcpus, const struct table *table)
{
	enum dimension_id dimension = table->view->dimension;
	const char *reason = dimensions[dimension].by_reason ? table->scope.reason : "";
	bool causes = lists_members(table);

	for (size_t i = 0; i < vcpus.count; i++) {
		packed_rows_for_each(cursor, vcpus.items[i].rows[dimension]) {
			if ((causes || !cursor.row.cause) &&
			    (!*reason || !strcmp(cursor.row.reason, reason)))
				count_table_add_row(set, &cursor.row);
		}
	}
}

/* @bounds holds extremes that no duration in @hist exceeds. */
static void add_count_row(struct table *table, const struct count_row *counted,
			  const struct hist *hist, const struct stats *bounds)
{
	struct row *row;

	if (table->view->dimension == DIM_CAUSE && *table->scope.cause &&
	    strcmp(counted->cause, table->scope.cause) != 0)
		return;
	row = table_add_row(table);
	row->reason = counted->reason;
	row->cause = counted->key.kind == KIND_PC ? table_keep(table, xstrdup(counted->cause))
						  : counted->cause;
	row->is_overflow = counted->cause && !strcmp(counted->cause, CAUSE_OTHER);
	row->esr = counted->esr;
	row->stats = row->timing = counted->stats;
	row->p50_ns = stats_quantile(bounds, hist, 0.5);
	row->p99_ns = stats_quantile(bounds, hist, 0.99);
}

static void add_remainder(struct table *table, const struct count_row *reason,
			  const struct stats *caused, const struct hist *hist)
{
	struct count_row rest = { .reason = reason->reason,
				  .cause = CAUSE_NONE,
				  .esr = UNKNOWN,
				  .stats = reason->stats };

	if (!reason->reason)
		return;
	stats_subtract(&rest.stats, caused);
	if (dimension_weight(table->view->dimension, &rest.stats) || rest.stats.timed)
		add_count_row(table, &rest, hist, &reason->stats);
}

static void add_count_rows(struct table *table, const struct packed_rows *packed)
{
	bool causes = lists_members(table);
	struct hist hist = { 0 }, rest = { 0 };
	struct stats caused = STATS_EMPTY;
	struct count_row reason = { 0 };

	packed_rows_for_each(cursor, packed) {
		const struct count_row *counted = &cursor.row;

		if (causes && !counted->cause) {
			add_remainder(table, &reason, &caused, &rest);
			reason = *counted;
			caused = STATS_EMPTY;
			hist_clear(&rest);
			hist_add_packed(&rest, counted->hist);
			continue;
		}
		hist_clear(&hist);
		hist_add_packed(&hist, counted->hist);
		add_count_row(table, counted, &hist, &counted->stats);
		stats_add(&caused, &counted->stats);
		hist_subtract(&rest, counted->hist);
	}
	add_remainder(table, &reason, &caused, &rest);
	hist_release(&hist);
	hist_release(&rest);
}

static int compare_names(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = strcmp(a->reason, b->reason);

	return order || !a->cause ? order : strcmp(a->cause, b->cause);
}

/* Folds the rows from @own on, which are the baseline's, into those before or beside them. */
static void join_baseline(struct table *table, size_t own)
{
	size_t kept = own;

	if (own)
		qsort(table->rows, own, sizeof(*table->rows), compare_names);
	for (size_t i = 0; i < own; i++)
		table->rows[i].base.known = true;
	for (size_t i = own; i < table->nr_rows; i++) {
		struct row base = table->rows[i];
		struct row *row = bsearch(&base, table->rows, own, sizeof(base), compare_names);

		if (!row) {
			row = &table->rows[kept++];
			*row = base;
			row->stats = row->timing = STATS_EMPTY;
			row->p50_ns = row->p99_ns = UNKNOWN;
		}
		row->base = (struct row_base){ .known = true,
					       .exits = base.stats.exits,
					       .avg_ns = stats_avg_ns(&base.stats) };
	}
	table->nr_rows = kept;
}

/* Only causes are places that can be opened. Other members are told apart by their names' hashes.
 */
static void name_members(struct table *table)
{
	bool by_reason = dimensions[table->view->dimension].by_reason;

	for (struct row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		row->member = strcmp(row->cause, CAUSE_NONE) != 0 ? row->cause : NULL;
		row->instant = name_instant(row->cause);
		row->cause = NULL;
		row->reason = by_reason ? row->reason : NULL;
	}
	if (by_reason ? *table->scope.cause || strstr(table->snapshot->filters, "--cause ")
		      : *table->scope.reason)
		table->note =
			by_reason
				? _("These rows count the whole reason, not only the chosen cause.")
				: _("These rows count all reasons, not only the chosen one.");
}

struct cell member_name(const struct table *table, const struct row *row,
			const struct column *column)
{
	(void)table;
	(void)column;
	return cell_text(row->member);
}

void rows_by_exit(struct table *table, const struct query *query)
{
	struct vm_range vms = scope_vms(table->snapshot, &table->scope);
	bool causes = lists_members(table);
	struct count_table set = { 0 };

	for (size_t i = 0; i < vms.count; i++)
		collect(&set, scope_vcpus(&vms.items[i], &table->scope), table);
	table->packed = count_table_take(&set, table->view->dimension);
	add_count_rows(table, table->packed);
	if (causes && table->snapshot->detail != DETAIL_CAUSES)
		table->note = _("Causes are known only at --detail causes.");

	if (query->baseline && (!causes || causes_compare(table))) {
		struct baseline_match match =
			baseline_match(table->baseline, table->snapshot, &table->scope);
		size_t own = table->nr_rows;

		snapshot_for_each_vm(vm, table->baseline)
			collect(&set, baseline_select(&match, vm), table);
		table->base_packed = count_table_take(&set, table->view->dimension);
		add_count_rows(table, table->base_packed);
		join_baseline(table, own);
	} else if (table->baseline && !table->note) {
		table->note = _("The baseline was recorded without causes.");
	}
	if (table->view->dimension != DIM_CAUSE && table->nr_rows)
		name_members(table);
}
