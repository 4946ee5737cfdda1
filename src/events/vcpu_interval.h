/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_EVENTS_VCPU_INTERVAL_H
#define KVMTOP_EVENTS_VCPU_INTERVAL_H

/*
 * One vCPU's numbers of one interval, on their way from the state machine into a snapshot. Events
 * and BPF both end here, which is why they give the same snapshots.
 */

#include "events/exit_records.h"

/* Fills in the header of @snapshot for the interval that ends at @edge_ns. */
void run_describe(const struct run_context *run, uint64_t edge_ns, struct snapshot *snapshot);

/* All zero is empty. */
struct vcpu_interval {
	struct count_table table;
	struct vcpu_lists lists;
	uint64_t slow_seen;
	struct holder_row holders[HOLDER_ROWS];
};

void vcpu_interval_release(struct vcpu_interval *interval);

/* Counts what is left to count of @exit. @ns is its duration, or UNKNOWN. */
static inline void vcpu_interval_count(struct vcpu_interval *interval,
				       const struct run_context *run, const struct exit *exit,
				       uint64_t ns)
{
	if (ns != UNKNOWN || exit->uncounted || exit->to_vmm)
		count_table_count(&interval->table, exit, ns, run->detail >= DETAIL_CAUSES);
}

/* Charges the wait that @state is in, up to @until_ns, to those who had its CPU. */
void vcpu_interval_charge(struct vcpu_interval *interval, const struct run_context *run,
			  struct vcpu_state *state, uint64_t until_ns);

/* Who a vCPU is. */
struct vcpu_identity {
	int32_t pid;
	uint64_t started;
	uint32_t vm_number; /* within that process */
	char *name;
	int32_t id;
	int32_t tid;
	bool knows_vm; /* else only a repeated id has told that there are several */
};

/*
 * Takes @state past the edge that run_describe() has given @snapshot, and moves the interval's
 * numbers to a new vCPU there. @ended_ns is when the vCPU ceased to be, else UNKNOWN. In the @last
 * interval an open exit counts, whether or not its cause has come.
 */
void vcpu_interval_finish(struct vcpu_interval *interval, struct run_context *run,
			  struct vcpu_state *state, const struct last_exits *past,
			  const struct vcpu_identity *identity, uint64_t ended_ns, bool last,
			  struct snapshot *snapshot);

#endif
