/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_VIEW_SUM_H
#define KVMTOP_VIEW_SUM_H

/* Sums of what lies within a scope. */

#include "view/scope.h"

/* The exits of a scope's reason and cause, over any number of vCPUs. */
struct exit_sum {
	struct stats all;
	struct stats cost;   /* only the kinds of exit in which no vCPU halted */
	struct stats caused; /* under CAUSE_NONE: what exit_sum_finish() takes out */
	uint64_t esr;
	struct hist *hist;      /* of all, or NULL */
	struct hist *cost_hist; /* of cost, or NULL; not under CAUSE_NONE */
	/* Called, unless NULL, for each reason in the scope. */
	void (*on_reason)(struct exit_sum *sum, const char *reason, uint64_t exits);
};

#define EXIT_SUM_EMPTY                                                                             \
	((struct exit_sum){                                                                        \
		.all = STATS_EMPTY, .cost = STATS_EMPTY, .caused = STATS_EMPTY, .esr = UNKNOWN })

void exit_sum_add(struct exit_sum *sum, const struct packed_rows *packed,
		  const struct scope *scope);
void exit_sum_finish(struct exit_sum *sum, const struct scope *scope);
/* The durations that are no halts; empty, so unknown, if some share a kind of exit with halts. */
struct stats exit_sum_cost(const struct exit_sum *sum);

/*
 * All that @snapshot has for @scope, summed. The caller releases @hist, which starts empty. @hist
 * and @esr may be NULL. Under CAUSE_NONE, the minimum and the maximum may be unknown.
 */
void scope_sum(const struct snapshot *snapshot, const struct scope *scope, struct stats *stats,
	       struct hist *hist, uint64_t *esr);

void hist_subtract(struct hist *whole, struct packed_hist part);

#endif
