// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "ui/timeline.h"

#include <string.h>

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
	snapshot_accumulate(&total->sum, snapshot, ENDED_ON_SCREEN);
	total->end++;
}

static void total_catch_up(struct total *total, const struct window *window)
{
	while (total->end < window->end)
		total_add(total, window_get(window, total->end));
}

void timeline_release(struct timeline *timeline)
{
	history_clear(&timeline->window.history);
	history_clear(&timeline->ahead.history);
	total_set(&timeline->total, NULL, 0);
	total_set(&timeline->total_ahead, NULL, 0);
	total_set(&timeline->checkpoint, NULL, 0);
	snapshot_unref(timeline->opening);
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

uint64_t timeline_offset_ns(const struct timeline *timeline)
{
	const struct snapshot *first = timeline->opening, *shown = timeline_shown(timeline, false);
	uint64_t offset_ns = shown->elapsed_ns - first->elapsed_ns + first->interval_ns;

	if (timeline->position == timeline_last(timeline) && timeline->length_ns != UNKNOWN)
		return timeline->length_ns;
	if (timeline->position &&
	    (strcmp(shown->run, first->run) != 0 || shown->elapsed_ns <= first->elapsed_ns))
		return UNKNOWN;
	return offset_ns <= timeline->length_ns ? offset_ns : UNKNOWN;
}

void timeline_push(struct timeline *timeline, struct snapshot *snapshot)
{
	struct window *window = timeline->paused ? &timeline->ahead : &timeline->window;

	/* No interval may leave the window before it is in the totals. */
	total_catch_up(timeline->paused ? &timeline->total_ahead : &timeline->total, window);
	window_push(window, snapshot);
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
	int status;

	if (!config->progress(config->context, index - from, to + 1 - from)) {
		error_set(error, _("reading was interrupted"));
		return NULL;
	}
	if (snapshot)
		return snapshot_ref(snapshot);
	if (index != timeline->next_read && recording_seek(timeline->recording, index, error))
		return NULL;
	status = recording_next(timeline->recording, &snapshot, error);
	if (status == 0)
		error_set(error, _("the recording has changed while it was being read"));
	if (status <= 0)
		return NULL;
	timeline->next_read = index + 1;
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
	if (timeline->recording)
		return sum_recording(timeline, error);
	total_catch_up(&timeline->total, &timeline->window);
	return 0;
}

/* Whether the window holds @index and its trend, or is a short read away from that. */
static bool window_serves(const struct window *window, size_t index)
{
	size_t start = window_start(window);

	if (index < start || index > window->end + TREND_MAX)
		return false;
	/* Large intervals would not fit however often they were read again. */
	return start == 0 || index - start >= TREND_MAX ||
	       window->history.bytes > HISTORY_BUDGET / 2;
}

int timeline_go(struct timeline *timeline, size_t index, struct error *error)
{
	struct window *window = &timeline->window;

	index = min_u64(max_u64(index, timeline_first(timeline)), timeline_last(timeline));
	if (timeline->recording) {
		if (!window_serves(window, index)) {
			history_clear(&window->history);
			window->end = index - min_u64(index, 2 * TREND_MAX);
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
	timeline->recording = recording;
	timeline->config = config;
	timeline->filter = filter;
	timeline->next_read = SIZE_MAX;
	if (recording_measure(recording, &timeline->length, &timeline->length_ns, error))
		return -1;
	if (!timeline->length)
		return error_set(error, _("the recording holds no interval"));
	if (limit && limit < timeline->length) {
		timeline->length = limit;
		timeline->length_ns = UNKNOWN;
	}
	if (timeline_go(timeline, 0, error))
		return -1;
	timeline->opening = snapshot_new_like(timeline_get(timeline, 0));
	return 0;
}
