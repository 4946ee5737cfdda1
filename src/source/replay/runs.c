// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "source/replay/runs.h"

/* Rotated logs may be joined in any order, so one run can have several stretches. */
#define STRETCHES_MAX 16

struct run {
	char id[sizeof(((struct snapshot *)NULL)->run)];
	bool is_summary;
	struct stretch {
		uint64_t start_ns, end_ns;
	} stretches[STRETCHES_MAX];
	size_t nr_stretches; /* ever made: the oldest are overwritten */
	UT_hash_handle hh;
};

static struct run *find_or_add(struct run **runs, const struct snapshot *line)
{
	struct run *run;

	HASH_FIND_STR(*runs, line->run, run);
	if (!run && HASH_COUNT(*runs) < RUNS_MAX) {
		run = xmalloc(sizeof(*run));
	} else if (run) {
		HASH_REMOVE(*runs, run);
		HASH_ADD_STR(*runs, id, run);
		return run;
	} else {
		run = *runs;
		HASH_REMOVE(*runs, run);
	}
	*run = (struct run){ .is_summary = line->is_summary };
	memcpy(run->id, line->run, sizeof(run->id));
	HASH_ADD_STR(*runs, id, run);
	return run;
}

enum novelty runs_add(struct run **runs, const struct snapshot *line)
{
	uint64_t end_ns = line->elapsed_ns, start_ns, middle_ns;
	struct stretch *adjoining = NULL;
	struct run *run;

	if (!line->run[0])
		return RUN_NEW;
	run = find_or_add(runs, line);
	if (run->is_summary != line->is_summary)
		return RUN_RESTATED;
	if (end_ns == UNKNOWN && line->is_summary)
		end_ns = line->interval_ns;
	if (end_ns == UNKNOWN || end_ns < line->interval_ns)
		return RUN_NEW;

	start_ns = end_ns - line->interval_ns;
	middle_ns = start_ns + line->interval_ns / 2;
	for (size_t i = 0; i < min_u64(run->nr_stretches, STRETCHES_MAX); i++) {
		struct stretch *stretch = &run->stretches[i];

		if (middle_ns >= stretch->start_ns && middle_ns < stretch->end_ns)
			return RUN_REPEATED;
		if (stretch->end_ns == start_ns)
			adjoining = stretch;
	}
	if (!adjoining) {
		adjoining = &run->stretches[run->nr_stretches++ % STRETCHES_MAX];
		adjoining->start_ns = start_ns;
	}
	adjoining->end_ns = end_ns;
	return RUN_NEW;
}

void runs_free(struct run **runs)
{
	struct run *run = *runs, *next;

	HASH_CLEAR(hh, *runs);
	for (; run; run = next) {
		next = run->hh.next;
		free(run);
	}
}
