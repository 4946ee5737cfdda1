/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_UI_TIMELINE_H
#define KVMTOP_UI_TIMELINE_H

/* The intervals that the screen can show, live or recorded, and the place in them. */

#include "model/filter.h"
#include "model/history.h"
#include "ui/overview.h"

/* The longest trend line, in intervals. */
#define TREND_MAX 48

/* Consecutive intervals. Intervals are numbered from 0, and the newest here is end - 1. */
struct window {
	struct history history;
	size_t end;
};

/* The sum of the intervals from the timeline's total_start up to, but without, end. */
struct total {
	struct snapshot *sum;
	size_t end;
};

/* All zero is a live run before its first interval. */
struct timeline {
	struct window window;
	size_t position; /* the interval on show */
	bool paused;
	struct total total;
	size_t total_start;

	/* A live run goes on behind a pause. Its two windows bound the memory. */
	struct window ahead;
	struct total total_ahead;
	uint64_t lost; /* up to the end of the window */
	uint64_t lost_ahead;

	/* A replay. */
	struct recording *recording;
	const struct filter *filter;
	const struct recording_config *config; /* for its progress() */
	struct overview overview;
	/* While it is zoomed out, each of the timeline's intervals sums several of the recording's.
	 */
	uint64_t zoom_ns;
	size_t *firsts;          /* of those, for each of its own and one more */
	size_t length;           /* in its own */
	struct total checkpoint; /* an earlier total, from which a step back is a short way */
};

void timeline_release(struct timeline *timeline);

/* Borrows interval @index; NULL if it is not at hand. */
struct snapshot *timeline_get(const struct timeline *timeline, size_t index);

/* Borrows the interval on show, or the totals, which need timeline_sum() first. NULL if none. */
struct snapshot *timeline_shown(const struct timeline *timeline, bool totals);

/* Makes the totals readable, up to the interval on show or, in a live run, up to its pause. */
int timeline_sum(struct timeline *timeline, struct error *error);
/* A live run's totals start again with the next interval, a replay's with the one on show. */
void timeline_reset_totals(struct timeline *timeline);

void timeline_pause(struct timeline *timeline, bool paused);
/* The first and last intervals that timeline_go() can reach. */
size_t timeline_first(const struct timeline *timeline);
size_t timeline_last(const struct timeline *timeline);
/* Shows interval @index, or the nearest to it. */
int timeline_go(struct timeline *timeline, size_t index, struct error *error);

/* The recording's intervals that make up the timeline's interval @index, and the other way. */
struct span timeline_span(const struct timeline *timeline, size_t index);
size_t timeline_index_of(const struct timeline *timeline, size_t interval);
/*
 * Joins the intervals within each @zoom_ns of the local clock; 0 joins none. The totals start
 * again, and nothing is on show until timeline_go().
 */
void timeline_zoom(struct timeline *timeline, uint64_t zoom_ns);

/* Adds a live interval, and takes a reference of its own. */
void timeline_push(struct timeline *timeline, struct snapshot *snapshot);

/* Takes over @recording, and goes to its start. @limit is in intervals, or 0. */
int timeline_replay(struct timeline *timeline, struct recording *recording,
		    const struct recording_config *config, const struct filter *filter,
		    uint64_t limit, struct error *error);

#endif
