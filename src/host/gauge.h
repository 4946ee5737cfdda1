/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_HOST_GAUGE_H
#define KVMTOP_HOST_GAUGE_H

/* One event, under one set of modifiers, on one thread: a counter for each kind of core. */

#include "host/event_code.h"
#include "host/perf.h"

/* What to count. */
struct probe {
	struct event_codes codes;
	unsigned int modifiers; /* with both groups spelled out */
	char name[EVENT_NAME_MAX];
};

bool probe_equals(const struct probe *a, const struct probe *b);

/* All zero is closed. */
struct gauge {
	struct gauge_counter *counters;
	size_t nr_counters;
	int failure; /* the errno for which it is closed, or 0 */
};

/* Leaves it stopped; or closed, with its failure set. @tid may be 0 for the caller. */
void gauge_open(struct gauge *gauge, const struct probe *probe, int32_t tid);
void gauge_start(const struct gauge *gauge);
void gauge_close(struct gauge *gauge);

/* The count since the last call, or UNKNOWN. Sets *@is_estimate if it did not count throughout. */
uint64_t gauge_take(struct gauge *gauge, const struct probe *probe, bool *is_estimate);

/* Turns a gauge's failure into its cause and its fix. */
void gauge_explain(const char *root, const struct probe *probe, int failure, struct error *error);

#endif
