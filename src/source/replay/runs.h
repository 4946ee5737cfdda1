/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_REPLAY_RUNS_H
#define KVMTOP_SOURCE_REPLAY_RUNS_H

/* What a log has shown of each run so far, so that no part of one is counted twice. */

#include "model/snapshot.h"

/* The least recent run is forgotten beyond this many. */
#define RUNS_MAX 4096

enum novelty {
	RUN_NEW,
	RUN_RESTATED, /* a summary beside its intervals, or the reverse */
	RUN_REPEATED, /* the same stretch of time again */
};

/* NULL is the empty set. */
struct run;

/* Judges a line by its header, and remembers it if it is new. */
enum novelty runs_add(struct run **runs, const struct snapshot *line);
void runs_free(struct run **runs);

#endif
