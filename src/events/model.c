// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/clock.h"
#include "events/cpu_turns.h"
#include "events/model.h"
#include "events/sched_events.h"

/* A recording seldom tells that a thread has ended; this long in the VMM is taken to mean so. */
#define FORGET_NS (60 * NS_PER_SEC)

/* Most events only take the thread of the one before round its loop, and need no look-up. */
struct steady {
	struct vcpu_feed *feed; /* NULL if the next event must take the long way */
	int32_t tid;
	int32_t pid;
	int32_t vcpu_id;
};

struct model {
	unsigned int kinds; /* as in struct model_config */
	struct run_context run;
	struct vcpu_table table;
	struct gap_list gaps;
	struct sched_context sched;
	struct steady steady;
	uint64_t lost;
	enum host_mode mode;
};

struct model *model_new(const struct model_config *config)
{
	struct model *model = xcalloc(1, sizeof(*model));
	bool timed = config->detail >= DETAIL_TIMES && config->kinds & EVENT_BIT(EVENT_ENTRY);
	unsigned int sched = EVENT_BIT(EVENT_SWITCH) | EVENT_BIT(EVENT_WAKE);

	model->kinds = config->kinds;
	model->table = (struct vcpu_table){
		.run = &model->run,
		.lookup = config->lookup,
		.follows_late = config->follows_late,
	};
	model->sched = (struct sched_context){ &model->run, &model->table, &model->gaps };
	model->run = (struct run_context){
		.names = config->names,
		.detail = config->detail,
		.timed = timed,
		.knows_poll = config->kinds & EVENT_BIT(EVENT_HALT_END),
		.is_live = config->lookup && config->lookup->is_alive,
		.follows = config->follows,
		.slower_than_ns = config->slower_than_ns,
		.poll_limit_ns = UNKNOWN,
		.origin_ns = config->start_ns,
		.start_ns = config->start_ns,
		.filters_switches = config->filters_switches,
		.all_switches_ns = config->filters_switches ? UNKNOWN : 0,
	};
	if (config->detail >= DETAIL_TIMES && config->kinds & EVENT_BIT(EVENT_TO_VMM))
		model->run.knows |= KNOWS_VMM;
	if (timed && (config->kinds & sched) == sched)
		model->run.knows |= KNOWS_WAIT;
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	vcpu_table_release(&model->table);
	free(model->gaps.items);
	free(model->run.cpus);
	block_source_release(&model->run.blocks);
	free(model);
}

void model_set_extras(struct model *model, unsigned int extras)
{
	if (!(model->kinds & EVENT_BIT(EVENT_INTERRUPT)))
		extras &= ~EXTRA_INTERRUPTS;
	model->run.extras = extras;
}

void model_set_poll_limit(struct model *model, uint64_t limit_ns)
{
	model->run.poll_limit_ns = limit_ns;
}

void model_thread_ended(struct model *model, int32_t tid)
{
	model->steady.feed = NULL;
	vcpu_table_end_thread(&model->table, tid);
}

void model_thread_followed(struct model *model, int32_t tid, uint64_t since_ns)
{
	vcpu_table_follow_thread(&model->table, tid, since_ns);
}

void model_extra_switch(struct model *model, const struct event *event)
{
	sched_extra_switch(&model->sched, event);
}

void model_extra_switches_from(struct model *model, uint64_t since_ns)
{
	turns_complete_from(&model->run, since_ns);
}

void model_extra_switches_lost(struct model *model, uint64_t until_ns)
{
	turns_lose(&model->run, until_ns);
}

NOINLINE static void dispatch(struct model *model, const struct event *event)
{
	struct known_vcpu *vcpu;
	bool is_settled;

	model->steady.feed = NULL;
	if (event->kind >= EVENT_SWITCH) {
		if (model->run.knows & KNOWS_WAIT)
			sched_event(&model->sched, event);
		return;
	}
	if (event->mode != MODE_UNKNOWN)
		model->mode = event->mode;
	if (event->kind == EVENT_ENTRY && !model->run.timed)
		return;
	vcpu = vcpu_table_resolve(&model->table, event, &is_settled);
	if (!vcpu)
		return;
	vcpu->active = true;
	vcpu_feed_event(&vcpu->feed, &model->run, event);
	gap_list_check(&model->gaps, &vcpu->feed, event->time_ns);
	if (model->run.timed && is_settled && !vcpu->feed.state.phase.in_vmm && !model->gaps.count)
		model->steady =
			(struct steady){ &vcpu->feed, event->tid, event->pid, event->vcpu_id };
}

void model_event(struct model *model, const struct event *event)
{
	const struct steady *steady = &model->steady;

	if (steady->feed && event->kind <= EVENT_CAUSE && event->tid == steady->tid &&
	    event->pid == steady->pid && event->vcpu_id == steady->vcpu_id &&
	    (event->mode == MODE_UNKNOWN || event->mode == model->mode))
		vcpu_feed_event(steady->feed, &model->run, event);
	else
		dispatch(model, event);
}

void model_gap(struct model *model, uint64_t count, struct gap gap)
{
	struct known_vcpu *vcpu;

	model->lost += count ? count : 1;
	model->table.blind_until_ns = max_u64(model->table.blind_until_ns, gap.until_ns);
	model->steady.feed = NULL;
	if (gap.has_switches)
		turns_lose(&model->run, gap.until_ns);
	DL_FOREACH(model->table.vcpus, vcpu) {
		if (gap_concerns(&gap, &vcpu->feed))
			vcpu_feed_lose(&vcpu->feed);
	}
	gap_list_add(&model->gaps, gap);
}

static bool has_left(const struct model *model, const struct known_vcpu *vcpu, uint64_t edge_ns)
{
	const struct vcpu_state *state = &vcpu->feed.state;
	const struct run_context *run = &model->run;
	bool in_vmm = state->phase.in_vmm;

	if (vcpu->ended)
		return true;
	if (!run->is_live)
		return in_vmm && !vcpu->active && edge_ns > state->exit.began_ns + FORGET_NS;
	/* Silent since a loss: the host can tell a sleeping vCPU, which events no longer can. */
	if (!vcpu->active && run->timed && !vcpu_is_placed(state))
		return true;
	/* A thread ends by way of the VMM, so a host full of halted vCPUs need not be asked. */
	if (run->timed && run->knows & KNOWS_VMM)
		return in_vmm && vcpu_table_is_gone(&model->table, vcpu);
	return !vcpu->active && vcpu_table_is_gone(&model->table, vcpu);
}

static void cut_vcpu(struct model *model, struct known_vcpu *vcpu, uint64_t edge_ns, bool last,
		     struct snapshot *snapshot)
{
	const struct vcpu_key *key = &vcpu->key;
	const struct vcpu_identity identity = { key->pid, key->started, key->vm_number, vcpu->name,
						key->id,  vcpu->tid,    false };
	struct vcpu_state *state = &vcpu->feed.state;
	bool left = has_left(model, vcpu, edge_ns);

	if (vcpu->is_duplicate)
		state->since_ns = edge_ns;
	if (!left || vcpu->active || (vcpu_in_exit(state) && state->exit.uncounted))
		vcpu_interval_finish(&vcpu->feed.interval, &model->run, state, &vcpu->feed.past,
				     &identity, left ? state->since_ns : UNKNOWN, last, snapshot);
	state->since_ns = edge_ns;
	vcpu->active = false;
	/* A thread that is gone by now may have run on after the edge: those events are to come. */
	vcpu->missed =
		left && !vcpu->missed && !vcpu->ended && vcpu_table_is_gone(&model->table, vcpu);
	if (left && !vcpu->missed)
		vcpu_table_remove(&model->table, vcpu);
}

void model_cut(struct model *model, uint64_t edge_ns, bool last, struct snapshot *snapshot)
{
	struct known_vcpu *vcpu, *next_vcpu;

	edge_ns = max_u64(edge_ns, model->run.start_ns);
	run_describe(&model->run, edge_ns, snapshot);
	snapshot->lost = model->lost;
	/* Events cannot tell nVHE from pKVM; whoever filled in the mode can. */
	if (snapshot->host.mode == MODE_UNKNOWN)
		snapshot->host.mode = model->mode;
	model->lost = 0;
	model->steady.feed = NULL;

	DL_FOREACH_SAFE(model->table.vcpus, vcpu, next_vcpu)
		cut_vcpu(model, vcpu, edge_ns, last, snapshot);
	records_name_vms(snapshot);
	model->run.start_ns = edge_ns;
	vcpu_table_prune(&model->table);
}

uint64_t model_thread_exits(const struct model *model, int32_t tid)
{
	const struct known_vcpu *vcpu = vcpu_table_find(&model->table, tid);

	return vcpu ? vcpu->feed.state.exits : 0;
}
