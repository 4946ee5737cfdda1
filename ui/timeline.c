// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "ui/timeline.h"

#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/nls.h"
#include "model/merge.h"

/* How many steps back a replay's totals can take before they are summed from their start again. */
#define CHECKPOINT_DISTANCE 64

static struct snapshot *window_get(const struct window *window, size_t index)
{
	return index < window->end ? history_get(&window->history, window->end - 1 - index) : NULL;
}

static size_t window_start(const struct window *window)
{
	return window->end - window->history.count;
}

static void window_push(struct window *window, struct snapshot *snapshot)
{
	history_push(&window->history, snapshot);
	window->end++;
}

static void window_copy(struct window *to, const struct window *from)
{
	history_clear(&to->history);
	to->end = window_start(from);
	while (to->end < from->end)
		window_push(to, window_get(from, to->end));
}

static void total_set(struct total *total, struct snapshot *sum, size_t end)
{
	if (sum)
		snapshot_ref(sum);
	snapshot_unref(total->sum);
	*total = (struct total){ .sum = sum, .end = end };
}

static void total_add(struct total *total, const struct snapshot *snapshot)
{
	snapshot_defer(&total->sum, snapshot, ENDED_ON_SCREEN, total->end++);
}

void timeline_release(struct timeline *timeline)
{
	history_clear(&timeline->window.history);
	history_clear(&timeline->ahead.history);
	total_set(&timeline->total, NULL, 0);
	total_set(&timeline->total_ahead, NULL, 0);
	total_set(&timeline->checkpoint, NULL, 0);
	free(timeline->overview.samples);
	free(timeline->firsts);
	if (timeline->recording)
		recording_close(timeline->recording);
}

struct snapshot *timeline_get(const struct timeline *timeline, size_t index)
{
	return window_get(&timeline->window, index);
}

struct snapshot *timeline_shown(const struct timeline *timeline, bool totals)
{
	return totals ? timeline->total.sum : timeline_get(timeline, timeline->position);
}

size_t timeline_first(const struct timeline *timeline)
{
	return timeline->recording ? 0 : window_start(&timeline->window);
}

size_t timeline_last(const struct timeline *timeline)
{
	size_t end = timeline->recording ? timeline->length : timeline->window.end;

	return end ? end - 1 : 0;
}

struct span timeline_span(const struct timeline *timeline, size_t index)
{
	if (!timeline->zoom_ns)
		return (struct span){ index, index + 1 };
	return (struct span){ timeline->firsts[index], timeline->firsts[index + 1] };
}

size_t timeline_index_of(const struct timeline *timeline, size_t interval)
{
	size_t index = 0;

	if (!timeline->zoom_ns)
		return interval;
	while (timeline->firsts[index + 1] <= interval)
		index++;
	return index;
}

/* Which stretch of @zoom_ns holds the middle of @sample. */
static uint64_t stretch_of(const struct overview *overview, const struct sample *sample,
			   uint64_t zoom_ns)
{
	uint64_t ns = sample->end_ns - (sample->to_ns - sample->from_ns) / 2;
	time_t seconds = ns / NS_PER_SEC;
	struct tm local;

	if (overview->has_clock && zoom_ns > 60 * NS_PER_SEC && localtime_r(&seconds, &local))
		ns += (uint64_t)local.tm_gmtoff * NS_PER_SEC;
	return ns / zoom_ns;
}

void timeline_zoom(struct timeline *timeline, uint64_t zoom_ns)
{
	const struct overview *overview = &timeline->overview;
	uint64_t last = 0;
	size_t count = 0;

	free(timeline->firsts);
	timeline->firsts = NULL;
	for (size_t i = 0; zoom_ns && i < overview->count; i++) {
		uint64_t stretch = stretch_of(overview, &overview->samples[i], zoom_ns);

		if (!i || stretch != last)
			*ARRAY_APPEND(timeline->firsts, count) = i;
		last = stretch;
	}
	timeline->zoom_ns = zoom_ns;
	timeline->length = zoom_ns ? count : overview->count;
	*ARRAY_APPEND(timeline->firsts, count) = overview->count;
	history_clear(&timeline->window.history);
	timeline->window.end = timeline->position = 0;
	timeline_reset_totals(timeline);
}

void timeline_push(struct timeline *timeline, struct snapshot *snapshot)
{
	struct window *window = timeline->paused ? &timeline->ahead : &timeline->window;

	window_push(window, snapshot);
	total_add(timeline->paused ? &timeline->total_ahead : &timeline->total, snapshot);
	timeline->lost_ahead = add_known(timeline->lost_ahead, snapshot->lost);
	if (!timeline->paused) {
		timeline->position = timeline_last(timeline);
		timeline->lost = timeline->lost_ahead;
	}
}

void timeline_pause(struct timeline *timeline, bool paused)
{
	if (paused == timeline->paused)
		return;
	timeline->paused = paused;
	if (timeline->recording)
		return;
	if (paused) {
		window_copy(&timeline->ahead, &timeline->window);
		total_set(&timeline->total_ahead, timeline->total.sum, timeline->total.end);
		return;
	}
	window_copy(&timeline->window, &timeline->ahead);
	history_clear(&timeline->ahead.history);
	total_set(&timeline->total, timeline->total_ahead.sum, timeline->total_ahead.end);
	total_set(&timeline->total_ahead, NULL, 0);
	timeline->position = timeline_last(timeline);
	timeline->lost = timeline->lost_ahead;
}

void timeline_reset_totals(struct timeline *timeline)
{
	timeline->total_start = timeline->recording ? timeline->position : timeline->window.end;
	total_set(&timeline->total, NULL, timeline->total_start);
	total_set(&timeline->checkpoint, NULL, timeline->total_start);
	total_set(&timeline->total_ahead, NULL, timeline->ahead.end);
	timeline->lost = timeline->lost_ahead = 0;
}

/* Returns a reference to a recorded interval, on the way from interval @from to @to; or NULL. */
static struct snapshot *fetch(struct timeline *timeline, size_t index, size_t from, size_t to,
			      struct error *error)
{
	struct snapshot *snapshot = timeline_get(timeline, index), *filtered;
	const struct recording_config *config = timeline->config;
	struct span span = timeline_span(timeline, index);

	if (!config->progress(config->context, index - from, to + 1 - from)) {
		error_set(error, _("reading was interrupted"));
		return NULL;
	}
	if (snapshot)
		return snapshot_ref(snapshot);
	snapshot = recording_sum(timeline->recording, span.first, span.end - span.first, error);
	if (!snapshot)
		return NULL;
	if (!timeline->filter)
		return snapshot;
	filtered = filter_apply(timeline->filter, snapshot);
	snapshot_unref(snapshot);
	return filtered;
}

static int sum_recording(struct timeline *timeline, struct error *error)
{
	struct total *total = &timeline->total, *checkpoint = &timeline->checkpoint;
	size_t end = timeline->position + 1;

	if (timeline->position < timeline->total_start) {
		timeline->total_start = 0;
		total_set(checkpoint, NULL, 0);
	}
	if (checkpoint->end > end)
		total_set(checkpoint, NULL, timeline->total_start);
	if (total->end > end || !total->sum)
		total_set(total, checkpoint->sum, checkpoint->end);
	for (size_t from = total->end; total->end < end;) {
		struct snapshot *snapshot = fetch(timeline, total->end, from, end - 1, error);

		if (!snapshot)
			return -1;
		total_add(total, snapshot);
		snapshot_unref(snapshot);
		if (total->end + CHECKPOINT_DISTANCE == end)
			total_set(checkpoint, total->sum, total->end);
	}
	return 0;
}

int timeline_sum(struct timeline *timeline, struct error *error)
{
	int result = timeline->recording ? sum_recording(timeline, error) : 0;

	if (timeline->total.sum)
		snapshot_settle(timeline->total.sum);
	return result;
}

/* The intervals to read for a trend. A sum of many takes as long as many. */
static size_t trend_length(const struct timeline *timeline)
{
	return TREND_MAX * timeline->length / timeline->overview.count;
}

/* Whether the window holds @index and its trend, or is a short read away from that. */
static bool window_serves(const struct window *window, size_t index, size_t trend)
{
	size_t start = window_start(window);

	if (index < start || index > window->end + trend)
		return false;
	/* Large intervals would not fit however often they were read again. */
	return start == 0 || index - start >= trend || window->history.bytes > HISTORY_BUDGET / 2;
}

int timeline_go(struct timeline *timeline, size_t index, struct error *error)
{
	struct window *window = &timeline->window;

	index = min_u64(max_u64(index, timeline_first(timeline)), timeline_last(timeline));
	if (timeline->recording) {
		if (!window_serves(window, index, trend_length(timeline))) {
			history_clear(&window->history);
			window->end = index - min_u64(index, 2 * trend_length(timeline));
		}
		for (size_t from = window->end; window->end <= index;) {
			struct snapshot *snapshot =
				fetch(timeline, window->end, from, index, error);

			if (!snapshot)
				return -1;
			window_push(window, snapshot);
			snapshot_unref(snapshot);
		}
	}
	timeline->position = index;
	return 0;
}

int timeline_replay(struct timeline *timeline, struct recording *recording,
		    const struct recording_config *config, const struct filter *filter,
		    uint64_t limit, struct error *error)
{
	uint64_t length_ns;

	timeline->recording = recording;
	timeline->config = config;
	timeline->filter = filter;
	if (recording_measure(recording, &timeline->length, &length_ns, error))
		return -1;
	if (!timeline->length)
		return error_set(error, _("the recording holds no interval"));
	if (limit && limit < timeline->length)
		timeline->length = limit;
	if (overview_load(&timeline->overview, recording, timeline->length, error))
		return -1;
	return timeline_go(timeline, 0, error);
}
