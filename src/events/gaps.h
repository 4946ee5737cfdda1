/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_EVENTS_GAPS_H
#define KVMTOP_EVENTS_GAPS_H

/* Where events are missing, and which vCPUs that concerns. */

#include "base/alloc.h"
#include "events/vcpu_events.h"

/* The events of one CPU's buffer are missing, from the last one given until some time. */
struct gap {
	int32_t cpu;       /* or UNKNOWN_ID, for all */
	bool has_switches; /* the scheduler's events may be among them */
	uint64_t until_ns;
};

/* Whether the vCPU, as far as events have brought it, may have events in @gap. */
static inline bool gap_concerns(const struct gap *gap, const struct vcpu_feed *feed)
{
	const struct vcpu_state *state = &feed->state;

	if (gap->cpu == UNKNOWN_ID || state->elsewhere.cpu == UNKNOWN_ID || feed->by_proxy ||
	    state->phase.place == PLACE_UNKNOWN)
		return true;
	if (state->phase.thread != THREAD_RUNNING)
		return gap->has_switches;
	/* A guest exits where it entered. Elsewhere only the scheduler tells of a move. */
	return state->elsewhere.cpu == gap->cpu ||
	       !(state->scheduled || state->phase.place == PLACE_GUEST);
}

/* The gaps that events have not yet passed, at most one for each CPU. */
struct gap_list {
	struct gap *items;
	size_t count;
};

static inline void gap_list_add(struct gap_list *gaps, struct gap gap)
{
	size_t i = 0;

	while (i < gaps->count && gaps->items[i].cpu != gap.cpu)
		i++;
	if (i == gaps->count)
		ARRAY_APPEND(gaps->items, gaps->count)->cpu = gap.cpu;
	gaps->items[i].has_switches |= gap.has_switches;
	gaps->items[i].until_ns = max_u64(gaps->items[i].until_ns, gap.until_ns);
}

/* Follows each event, since it may have taken the vCPU into a gap. */
static inline void gap_list_check(struct gap_list *gaps, struct vcpu_feed *feed, uint64_t time_ns)
{
	for (size_t i = gaps->count; i--;) {
		if (gaps->items[i].until_ns <= time_ns)
			gaps->items[i] = gaps->items[--gaps->count];
		else if (gap_concerns(&gaps->items[i], feed))
			vcpu_lose(&feed->state);
	}
}

#endif
