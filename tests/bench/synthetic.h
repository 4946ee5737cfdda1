/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BENCH_SYNTHETIC_H
#define KVMTOP_BENCH_SYNTHETIC_H

/*
 * A made-up host: seeded events for the real model. In each interval one VM makes way for another.
 */

#include "model/snapshot.h"

#define SYNTHETIC_VCPUS_PER_VM 8
#define SYNTHETIC_REASONS      20

struct synthetic;

struct synthetic *synthetic_new(unsigned int nr_vms);
void synthetic_free(struct synthetic *host);

/* Makes every vCPU in turn exit four times for each reason. */
void synthetic_run(struct synthetic *host);
/* Ends the interval. The snapshot is finished, and its reference passes to the caller. */
struct snapshot *synthetic_cut(struct synthetic *host);

#endif
