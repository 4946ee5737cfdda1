// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <math.h>
#include <string.h>

#include "view/sum.h"

void hist_subtract(struct hist *whole, struct packed_hist part)
{
	unsigned int bucket;
	uint64_t count;

	while (hist_next(&part, &bucket, &count)) {
		unsigned int index = bucket - whole->first;

		if (index < whole->length)
			whole->count[index] -= min_u64(whole->count[index], count);
	}
}

static void add_all(struct exit_sum *sum, const struct count_row *counted)
{
	stats_add(&sum->all, &counted->stats);
	if (sum->hist)
		hist_add_packed(sum->hist, counted->hist);
}

static void add_cost(struct exit_sum *sum, const struct count_row *counted)
{
	if (counted->stats.halt_ns)
		return;
	stats_add(&sum->cost, &counted->stats);
	if (sum->cost_hist)
		hist_add_packed(sum->cost_hist, counted->hist);
}

static void add_remainder(struct exit_sum *sum, const struct count_row *counted)
{
	if (!counted->cause) {
		add_all(sum, counted);
		return;
	}
	stats_add(&sum->caused, &counted->stats);
	if (sum->hist)
		hist_subtract(sum->hist, counted->hist);
}

static bool selects_reason(const struct scope *scope, const struct count_row *counted)
{
	return !*scope->reason || !strcmp(counted->reason, scope->reason);
}

static void add_cause(struct exit_sum *sum, const struct packed_rows *packed,
		      const struct scope *scope)
{
	bool remainder = !strcmp(scope->cause, CAUSE_NONE);
	bool selected = false;

	packed_rows_for_each(cursor, packed) {
		const struct count_row *counted = &cursor.row;

		if (!counted->cause)
			selected = selects_reason(scope, counted);
		if (selected && remainder) {
			add_remainder(sum, counted);
		} else if (selected && counted->cause && !strcmp(counted->cause, scope->cause)) {
			add_all(sum, counted);
			add_cost(sum, counted);
			if (sum->esr == UNKNOWN)
				sum->esr = counted->esr;
		}
	}
}

static void add_reasons(struct exit_sum *sum, const struct packed_rows *packed,
			const struct scope *scope)
{
	struct stats without_halts = STATS_EMPTY; /* which belong to both sums */
	bool has_halts = false;

	packed_rows_skim_each(cursor, packed) {
		const struct count_row *counted = &cursor.row;
		struct packed_hist hist;

		if (counted->cause ? !has_halts : !selects_reason(scope, counted)) {
			has_halts = false;
			continue;
		}
		/* Halts are not counted apart, but causes tell WFE from WFI. */
		if (counted->cause) {
			row_cursor_unpack(&cursor);
			add_cost(sum, counted);
			continue;
		}
		has_halts = row_cursor_has_halts(&cursor);
		hist = row_cursor_add_to(&cursor, has_halts ? &sum->all : &without_halts);
		if (sum->hist)
			hist_add_packed(sum->hist, hist);
		if (sum->cost_hist && !has_halts)
			hist_add_packed(sum->cost_hist, hist);
		if (sum->on_reason)
			sum->on_reason(sum, counted->reason, counted->stats.exits);
	}
	stats_add(&sum->all, &without_halts);
	stats_add(&sum->cost, &without_halts);
}

void exit_sum_add(struct exit_sum *sum, const struct packed_rows *packed, const struct scope *scope)
{
	if (*scope->cause)
		add_cause(sum, packed, scope);
	else
		add_reasons(sum, packed, scope);
}

void exit_sum_finish(struct exit_sum *sum, const struct scope *scope)
{
	if (strcmp(scope->cause, CAUSE_NONE) != 0)
		return;
	stats_subtract(&sum->all, &sum->caused);
	if (!sum->all.halt_ns)
		sum->cost = sum->all;
}

struct stats exit_sum_cost(const struct exit_sum *sum)
{
	bool is_whole = sum->cost.total_ns == sum->all.total_ns - sum->all.halt_ns;

	return is_whole ? sum->cost : STATS_EMPTY;
}

void scope_sum(const struct snapshot *snapshot, const struct scope *scope, struct stats *stats,
	       struct hist *hist, uint64_t *esr)
{
	struct vm_range vms = scope_vms(snapshot, scope);
	struct exit_sum sum = EXIT_SUM_EMPTY;

	sum.hist = hist;
	for (size_t i = 0; i < vms.count; i++) {
		struct vcpu_range vcpus = scope_vcpus(&vms.items[i], scope);

		for (size_t j = 0; j < vcpus.count; j++)
			exit_sum_add(&sum, vcpus.items[j].rows[DIM_CAUSE], scope);
	}
	exit_sum_finish(&sum, scope);
	*stats = sum.all;
	if (esr)
		*esr = sum.esr;
}
