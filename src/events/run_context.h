/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_EVENTS_RUN_CONTEXT_H
#define KVMTOP_EVENTS_RUN_CONTEXT_H

#include "model/snapshot.h"

/* What all the vCPUs of a run share. */
struct run_context {
	const struct exit_names *names;
	enum detail detail;
	unsigned int extras; /* enum extra: what the open interval is to have */
	bool timed;          /* there are entry events */
	bool knows_poll;     /* and ends of halts */
	unsigned int knows;  /* enum knowledge */
	bool is_live;
	bool follows; /* it watches a command, so no vCPU is older than the run */
	uint64_t slower_than_ns;
	uint64_t poll_limit_ns; /* the host's halt_poll_ns, or UNKNOWN */
	uint64_t origin_ns;     /* the first interval's start */
	uint64_t start_ns;      /* the open interval's */
	struct cpu_history *cpus;
	size_t nr_cpus;
	bool filters_switches;      /* as in struct model_config */
	uint64_t all_switches_ns;   /* from when on no switch is missing; or UNKNOWN */
	struct block_source blocks; /* for the rows of its intervals */
};

#endif
