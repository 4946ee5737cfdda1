/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_PROGRAM_PLAN_H
#define KVMTOP_SOURCE_BPF_PROGRAM_PLAN_H

/* Which programs this kernel gets, and where they find their values. */

#include "events/decoder.h"
#include "source/bpf/shared.h"
#include "source/source.h"

struct planned_event {
	struct binding binding;
	bool by_record; /* else by the tracepoint's arguments */
};

#define PLANNED_EVENTS_MAX 28

struct program_plan {
	struct settings settings;
	struct planned_event events[PLANNED_EVENTS_MAX];
	size_t nr_events;
	bool exit_is_typed;      /* its program is the one that the verifier checks against BTF */
	struct decoder *decoder; /* for the names of reasons; the caller frees it */
};

/* The table of durations, which is the same on every host. */
void settings_fill_buckets(struct settings *filled);

/* @plan starts as all zero. */
int program_plan_make(struct program_plan *plan, const struct source_config *config,
		      struct error *error);

/* NULL if the event gets no program. */
const struct planned_event *program_plan_find(const struct program_plan *plan, const char *name);

#endif
