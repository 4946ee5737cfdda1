/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_EVENTS_SCHED_EVENTS_H
#define KVMTOP_EVENTS_SCHED_EVENTS_H

/* The scheduler's events: what they mean to the vCPUs that they name, and to each CPU's turns. */

#include "events/gaps.h"
#include "events/vcpu_table.h"

struct sched_context {
	struct run_context *run;
	struct vcpu_table *table;
	struct gap_list *gaps;
};

/* A switch, a wake-up or a move. */
void sched_event(const struct sched_context *context, const struct event *event);
/* A switch from the trace of all tasks, which changes no vCPU's state. */
void sched_extra_switch(const struct sched_context *context, const struct event *event);

#endif
