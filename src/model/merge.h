/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_MERGE_H
#define KVMTOP_MODEL_MERGE_H

/* Sums of snapshots over time: totals, summaries and longer intervals. */

#include "model/snapshot.h"

/*
 * Replaces *@total, which starts as NULL, with its sum with @next, which must be finished. So that
 * it stays bounded, only @max_ended VMs that @next lacks keep a row: the others are summed in one
 * VM without a pid, named ENDED_VMS. Others who hold a reference to the old total still have it
 * unchanged.
 */
void snapshot_accumulate(struct snapshot **total, const struct snapshot *next, size_t max_ended);

/*
 * The same for a total that is seldom read, at a fraction of the cost. It cannot be read
 * before snapshot_settle(). @turn counts the calls, so that each takes an even share of the work.
 */
void snapshot_defer(struct snapshot **total, const struct snapshot *next, size_t max_ended,
		    size_t turn);

/*
 * A sum that is needed only at its end. Its time grows with the number of intervals, however many
 * VMs come and go. It keeps ENDED_IN_SUMMARY. All zero is empty.
 */
struct long_sum {
	struct snapshot
		*parts[64]; /* in order of time; each has under half the VMs of the one before */
	size_t count;
	size_t turn;
};

void long_sum_add(struct long_sum *sum, const struct snapshot *next);
/* Empties it. The result is not shared, and NULL if nothing was added. */
struct snapshot *long_sum_take(struct long_sum *sum);

/* Appends to @into one entry that stands for all the vCPUs of @vm, if it has any. */
void vm_fold_vcpus(struct vm *into, const struct vm *vm);

#define ENDED_VMS "(ended VMs)"
bool vm_stands_for_ended(const struct vm *vm);

/* Values for @max_ended: on a screen that runs for weeks, and in a report of a whole run. */
#define ENDED_ON_SCREEN  128
#define ENDED_IN_SUMMARY 16384

#endif
