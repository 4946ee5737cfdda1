/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_LEDGER_H
#define KVMTOP_SOURCE_BPF_LEDGER_H

/* Reads what the BPF programs have counted into snapshots, and frees the slots of ended vCPUs. */

#include "source/bpf/programs.h"
#include "source/source.h"

struct ledger;

/* The epoch that has just ended. No program may still be in it. */
struct period {
	uint32_t epoch;
	uint64_t start_ns;
	uint64_t end_ns;
	bool last;
};

/* The configuration is copied, and the rest borrowed. The run began at @origin_ns. */
struct ledger *ledger_new(const struct source_config *config, const struct codec *codec,
			  struct programs *programs, uint64_t origin_ns);
void ledger_free(struct ledger *ledger);

/* A programs_receive_fn, whose context is the ledger. */
void ledger_receive(void *context, const struct message *message);

/* Adds the vCPUs to @snapshot, whose times must be set, and clears their rows. */
void ledger_cut(struct ledger *ledger, const struct period *period, struct snapshot *snapshot);

/* The exits of the thread's vCPU so far in the open epoch. */
uint64_t ledger_thread_exits(const struct ledger *ledger, int32_t tid);

#endif
