/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_TESTS_TRACE_WRITER_H
#define KVMTOP_TESTS_TRACE_WRITER_H

/* Synthetic traces, for what the lab cannot record: big-endian hosts and exact faults. */

#include <stdio.h>

#include "base/types.h"

enum step_kind {
	STEP_END,
	STEP_ENTRY,
	STEP_EXIT,    /* an HVC */
	STEP_STRANGE, /* an event with no format */
	STEP_SLEEP,   /* POWER only, like the next */
	STEP_WAKE,
	STEP_LOST,  /* of `value` events, 0 if uncounted, before this CPU's next one */
	STEP_ROUND, /* perf.data only, like those below */
	STEP_COMM,  /* the process is named "vm<value>" */
	STEP_DIE,
	STEP_THROTTLE, /* of the event that steps of the kind `value` have */
};

/* A perf.data has them in this order; a trace.dat sorts them by CPU. */
struct step {
	enum step_kind kind;
	uint64_t time_ns;
	int cpu;
	int tid; /* its process is the multiple of 100 below it */
	uint64_t value;
};

struct trace_style {
	enum {
		PERF_FILE,
		PERF_PIPE,
		TRACE_DAT
	} container;
	bool big_endian;
	bool power;          /* the events are those of kvm_hv, not arm64's */
	bool absolute_times; /* trace.dat: a time stamp record before each event */
	size_t page_size;    /* trace.dat */
	uint64_t hole;       /* not PERF_PIPE: bytes between the header and the data */
};

#define TRACE_CPUS 4

/* @stream must be able to seek. */
void write_trace(FILE *stream, const struct trace_style *style, const struct step *steps);

#endif
