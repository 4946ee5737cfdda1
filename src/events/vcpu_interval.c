// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/nls.h"
#include "events/vcpu_interval.h"

/* /proc gives start times in hundredths of a second, rounded down. */
#define TICK_NS (10 * NS_PER_MS)

void run_describe(const struct run_context *run, uint64_t edge_ns, struct snapshot *snapshot)
{
	snapshot->interval_ns = edge_ns - run->start_ns;
	snapshot->elapsed_ns = edge_ns - run->origin_ns;
	snapshot->interrupts_ns = run->extras & EXTRA_INTERRUPTS ? snapshot->interval_ns : 0;
	snapshot->detail = run->detail;
	snapshot->slower_than_ns = run->slower_than_ns;
	snprintf(snapshot->host.arch, sizeof(snapshot->host.arch), "%s", run->names->arch->name);
}

void vcpu_interval_release(struct vcpu_interval *interval)
{
	count_table_release(&interval->table);
	lists_release(&interval->lists);
}

static void charge(struct vcpu_interval *interval, struct vcpu_state *state,
		   const struct holder *holder, uint64_t ns)
{
	if (!ns)
		return;
	holders_add(interval->holders, holder, state->elsewhere.cpu, ns);
	main_holder_add(&state->main_holder, state->exit.began_ns, holder, ns);
}

void vcpu_interval_charge(struct vcpu_interval *interval, const struct run_context *run,
			  struct vcpu_state *state, uint64_t until_ns)
{
	uint64_t from_ns = state->since_ns;
	const struct cpu_history *history;

	if (state->phase.part != TIME_WAIT || until_ns <= from_ns)
		return;
	if (state->throttled) {
		charge(interval, state, &(struct holder){ .kind = HOLDER_THROTTLING },
		       until_ns - from_ns);
		return;
	}
	if ((size_t)state->elsewhere.cpu >= run->nr_cpus)
		return;
	history = &run->cpus[state->elsewhere.cpu];
	for (uint32_t i = 0, last = history->last; i < CPU_TURNS && until_ns > from_ns; i++) {
		const struct turn *turn = &history->turns[(last - i) % CPU_TURNS];

		charge(interval, state, &turn->holder, turn_take(turn, from_ns, &until_ns));
	}
}

/* An event can fall between reading the clock for an edge and telling BPF of it. */
static void trim_to_edge(struct vcpu_state *state, uint64_t edge_ns)
{
	uint64_t *largest = state->time_ns;

	if (state->since_ns <= edge_ns)
		return;
	for (int part = 0; part <= TIME_MASK; part++) {
		if (state->time_ns[part] > *largest)
			largest = &state->time_ns[part];
	}
	*largest -= min_u64(*largest, state->since_ns - edge_ns);
}

/* What is left out here ends up as unknown time, when the snapshot is finished. */
static void copy_time(const struct run_context *run, const struct vcpu_state *state,
		      struct vcpu *vcpu)
{
	uint64_t *time_ns = vcpu->time_ns;

	if (!run->timed)
		return;
	memcpy(time_ns, state->time_ns, sizeof(vcpu->time_ns));
	if (!(run->knows & KNOWS_VMM) && !time_ns[TIME_VMM])
		time_ns[TIME_HOST] = time_ns[TIME_VMM] = UNKNOWN;
	if (!(run->knows & KNOWS_WAIT))
		time_ns[TIME_WAIT] = UNKNOWN;
	if (!run->knows_poll || (state->hides_polling && !time_ns[TIME_POLL]))
		time_ns[TIME_POLL] = UNKNOWN;
}

/* Whether the vCPU cannot have been there when the interval began. */
static bool is_new(const struct run_context *run, const struct vcpu_identity *identity)
{
	return run->follows ||
	       (run->is_live && identity->started != UNKNOWN &&
		clock_ticks_to_mono_ns(identity->started) + TICK_NS > run->start_ns);
}

static struct vcpu *add_vcpu(struct snapshot *snapshot, const struct vcpu_identity *identity)
{
	struct vm *vm = snapshot->nr_vms ? &snapshot->vms[snapshot->nr_vms - 1] : NULL;

	if (!vm || vm->pid != identity->pid || vm->started != identity->started ||
	    vm->number != identity->vm_number) {
		vm = snapshot_add_vm(snapshot, identity->pid, identity->started, identity->name);
		vm->number = identity->vm_number;
	}
	if (identity->vm_number && !identity->knows_vm)
		snapshot_add_note(
			snapshot, "vms-mixed",
			_("A process runs several VMs, and nothing here tells which of them a vCPU belongs to."));
	return vm_add_vcpu(vm, identity->id, identity->tid);
}

static void move_lists(struct vcpu_interval *interval, const struct run_context *run,
		       struct vcpu_state *state, struct vcpu *vcpu)
{
	struct vcpu_lists *lists = &vcpu->lists;
	struct cpu_share share;

	*lists = interval->lists;
	vcpu->slow_seen = interval->slow_seen;
	records_add_waits(lists, interval->holders);
	*interval = (struct vcpu_interval){ .table = interval->table };
	if (run->detail < DETAIL_CAUSES)
		return;
	vcpu_take_share(state, &share);
	vcpu->cpu = share.cpu;
	if (cpu_share_has_news(&share))
		lists_add_cpu(lists, &share);
	for (size_t i = 0; i < lists->nr_cpus; i++) {
		for (int part = 0; part < TIME_UNKNOWN; part++) {
			if (vcpu->time_ns[part] == UNKNOWN && part != TIME_SLEEP)
				lists->cpus[i].time_ns[part] = UNKNOWN;
		}
	}
}

/* A VMM may keep such a VM, paused. */
static bool has_died(const struct run_context *run, const struct vcpu_state *state)
{
	return state->phase.in_vmm && state->exit.began_ns >= run->start_ns &&
	       run_status_is_final(state->exit.status);
}

void vcpu_interval_finish(struct vcpu_interval *interval, struct run_context *run,
			  struct vcpu_state *state, const struct last_exits *past,
			  const struct vcpu_identity *identity, uint64_t ended_ns, bool last,
			  struct snapshot *snapshot)
{
	struct vcpu *vcpu = add_vcpu(snapshot, identity);
	uint64_t edge_ns = run->start_ns + snapshot->interval_ns;
	bool is_over = last || ended_ns != UNKNOWN, counted;

	/* BPF's own state learns nothing of this. */
	vcpu_interval_charge(interval, run, &(struct vcpu_state[]){ *state }[0],
			     min_u64(edge_ns, ended_ns));
	vcpu_reach_edge(state, min_u64(edge_ns, ended_ns),
			run->knows_poll ? run->poll_limit_ns : 0);
	trim_to_edge(state, edge_ns);
	copy_time(run, state, vcpu);
	if (run->timed && state->time_ns[TIME_UNSEEN] && is_new(run, identity))
		vcpu->absent_ns = state->time_ns[TIME_UNSEEN];
	if (ended_ns != UNKNOWN)
		vcpu->absent_ns += edge_ns - min_u64(edge_ns, max_u64(ended_ns, state->since_ns));

	move_lists(interval, run, state, vcpu);
	if (run->detail >= DETAIL_CAUSES &&
	    (is_over || run->extras & EXTRA_LAST_EXITS || has_died(run, state)))
		records_add_last(&vcpu->lists, run, past, state);
	records_date(&vcpu->lists, snapshot);

	counted = vcpu_counts_at_edge(state, run->detail >= DETAIL_CAUSES && !is_over);
	if (counted)
		vcpu_interval_count(interval, run, &state->exit, UNKNOWN);
	vcpu_pass_edge(state, edge_ns, counted);
	count_table_pack(&interval->table, run->names, run->knows, &run->blocks, vcpu->rows);
	if (!(run->extras & EXTRA_INTERRUPTS)) {
		packed_rows_unref(vcpu->rows[DIM_INTERRUPT]);
		vcpu->rows[DIM_INTERRUPT] = NULL;
	}
}
