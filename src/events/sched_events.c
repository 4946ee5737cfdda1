// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <string.h>

#include "events/cpu_turns.h"
#include "events/sched_events.h"

/* sched_switch's prev_state: the low byte is 0 for a thread that stays runnable. */
#define STATE_NOT_RUNNABLE  0xff
#define STATE_INTERRUPTIBLE 0x01
#define STATE_DEAD          0x30

static void schedule(const struct sched_context *context, struct known_vcpu *vcpu,
		     enum thread_state thread, const struct event *event)
{
	vcpu_feed_schedule(&vcpu->feed, context->run, thread,
			   thread == THREAD_ASLEEP &&
				   event->value[SWITCH_STATE] & STATE_INTERRUPTIBLE,
			   event->time_ns);
	gap_list_check(context->gaps, &vcpu->feed, event->time_ns);
	vcpu->active = true;
}

/* A wake-up can come for a thread that has not left its CPU, and a move for one that sleeps. */
static void on_wake_or_move(const struct sched_context *context, const struct event *event)
{
	struct known_vcpu *vcpu = vcpu_table_find(context->table, event->value[0]);
	bool wakes = event->kind == EVENT_WAKE;

	if (!vcpu || vcpu->feed.state.phase.thread != (wakes ? THREAD_ASLEEP : THREAD_WAITING))
		return;
	vcpu_interval_charge(&vcpu->feed.interval, context->run, &vcpu->feed.state, event->time_ns);
	if (event->value[1] < HOST_CPUS_MAX)
		vcpu_feed_move(&vcpu->feed, context->run, (int32_t)event->value[1], event->time_ns);
	schedule(context, vcpu, THREAD_WAITING, event);
}

/* @name is SWITCH_PREV_NAME or SWITCH_NEXT_NAME. */
static struct holder holder_of(const struct known_vcpu *vcpu, int32_t tid,
			       const struct event *event, enum switch_value name)
{
	struct holder holder = { .pid = tid, .kind = tid ? HOLDER_TASK : HOLDER_IDLE };

	if (vcpu && vcpu->key.pid != UNKNOWN_ID)
		return (struct holder){ .pid = vcpu->key.pid, .kind = HOLDER_VM };
	if (tid && event->value[name] != UNKNOWN)
		strncpy((char *)holder.name, (const char *)&event->value[name],
			sizeof(holder.name) - 1);
	return holder;
}

static void note_turn(struct run_context *run, const struct event *event,
		      const struct known_vcpu *prev, const struct known_vcpu *next, bool is_extra)
{
	struct cpu_switch change = {
		.time_ns = event->time_ns,
		.cpu = event->cpu,
		.prev_tid = (int32_t)event->value[SWITCH_PREV],
		.next_tid = (int32_t)event->value[SWITCH_NEXT],
		.next_is_followed = next && next->feed.scheduled_ns <= event->time_ns,
		.is_extra = is_extra,
	};

	change.prev = holder_of(prev, change.prev_tid, event, SWITCH_PREV_NAME);
	change.next = holder_of(next, change.next_tid, event, SWITCH_NEXT_NAME);
	turns_note_switch(run, &change);
}

void sched_extra_switch(const struct sched_context *context, const struct event *event)
{
	note_turn(context->run, event, vcpu_table_find(context->table, event->value[SWITCH_PREV]),
		  vcpu_table_find(context->table, event->value[SWITCH_NEXT]), true);
}

static void on_switch(const struct sched_context *context, const struct event *event)
{
	struct known_vcpu *prev = vcpu_table_find(context->table, event->value[SWITCH_PREV]);
	struct known_vcpu *next = vcpu_table_find(context->table, event->value[SWITCH_NEXT]);
	uint64_t state = event->value[SWITCH_STATE];

	note_turn(context->run, event, prev, next, false);
	if (prev) {
		vcpu_feed_move(&prev->feed, context->run, event->cpu, event->time_ns);
		/* Nothing else makes a CPU go idle under a thread that could run. */
		prev->feed.state.throttled =
			!(state & STATE_NOT_RUNNABLE) && !event->value[SWITCH_NEXT];
		schedule(context, prev, state & STATE_NOT_RUNNABLE ? THREAD_ASLEEP : THREAD_WAITING,
			 event);
	}
	if (next) {
		/* After a move that was not seen, nothing tells whom it waited for. */
		if (event->cpu == next->feed.state.elsewhere.cpu || next->feed.state.throttled)
			vcpu_interval_charge(&next->feed.interval, context->run, &next->feed.state,
					     event->time_ns);
		vcpu_feed_move(&next->feed, context->run, event->cpu, event->time_ns);
		schedule(context, next, THREAD_RUNNING, event);
	}
	if (state & STATE_DEAD)
		vcpu_table_end_thread(context->table, (int32_t)event->value[SWITCH_PREV]);
}

void sched_event(const struct sched_context *context, const struct event *event)
{
	(event->kind == EVENT_SWITCH ? on_switch : on_wake_or_move)(context, event);
}
