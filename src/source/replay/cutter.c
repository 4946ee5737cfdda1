// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/nls.h"
#include "source/replay/cutter.h"

/* A longer silence becomes one interval, so that the output is bounded by the number of events. */
#define EMPTY_INTERVALS_MAX 600

/* Steps of the clock beyond these are taken for damage. */
#define STEP_FORWARD_MAX_NS (86400 * NS_PER_SEC)
#define STEP_BACK_MAX_NS    NS_PER_SEC

void cutter_init(struct cutter *cutter, const struct input *input, struct sink *sink,
		 const char *source)
{
	*cutter = (struct cutter){
		.wall_offset_ns = UNKNOWN,
		.input = input,
		.sink = sink,
		.snapshot = snapshot_new(),
		.interval_ns = input->config.interval_ns ? input->config.interval_ns : NS_PER_SEC,
		.edge_ns = UNKNOWN,
	};
	snprintf(cutter->host.source, sizeof(cutter->host.source), "%s", source);
}

void cutter_release(struct cutter *cutter)
{
	model_free(cutter->model);
	decoder_free(cutter->decoder);
	snapshot_unref(cutter->snapshot);
}

int cutter_bind(struct cutter *cutter, struct tep_handle *tep, struct error *error)
{
	cutter->decoder = decoder_new(tep, cutter->input->config.detail, error);
	if (!cutter->decoder) {
		error_set(error, "%s: %s", cutter->input->name, error->cause);
		return input_advise(error);
	}
	cutter->kinds = decoder_kinds(cutter->decoder);
	return 0;
}

void cutter_note(struct cutter *cutter, const char *format, ...)
{
	char text[400], note[2 * sizeof(text)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	snprintf(note, sizeof(note), "%.300s: %s", cutter->input->name, text);
	snapshot_add_note(cutter->snapshot, note);
}

static void cut(struct cutter *cutter, uint64_t edge_ns, bool last)
{
	struct snapshot *snapshot = cutter->snapshot;

	snapshot->host = cutter->host;
	memcpy(snapshot->run, cutter->run, sizeof(snapshot->run));
	if (cutter->wall_offset_ns != UNKNOWN)
		snapshot->wall_ns = edge_ns - cutter->shift_ns + cutter->wall_offset_ns;
	if (decoder_warning(cutter->decoder))
		snapshot_add_note(snapshot, decoder_warning(cutter->decoder));
	model_cut(cutter->model, edge_ns, last, snapshot);
	snapshot_seal(snapshot);
	cutter->sink->interval(cutter->sink, snapshot);
	snapshot_unref(snapshot);
	cutter->snapshot = snapshot_new();
}

/* The end of the interval to which @time_ns belongs. An event on an edge belongs before it. */
static uint64_t edge_after(const struct cutter *cutter, uint64_t time_ns)
{
	uint64_t into_ns = time_ns - cutter->start_ns;
	uint64_t whole = into_ns ? (into_ns - 1) / cutter->interval_ns : 0;
	uint64_t edge_ns =
		add_known(cutter->start_ns + whole * cutter->interval_ns, cutter->interval_ns);

	return min_u64(edge_ns, UNKNOWN - 1);
}

static void cut_until(struct cutter *cutter, uint64_t time_ns)
{
	uint64_t final_ns = edge_after(cutter, time_ns);

	cut(cutter, cutter->edge_ns, false);
	if ((final_ns - cutter->edge_ns) / cutter->interval_ns > EMPTY_INTERVALS_MAX)
		cut(cutter, final_ns - cutter->interval_ns, false);
	else
		while (final_ns - cutter->edge_ns > cutter->interval_ns)
			cut(cutter, cutter->edge_ns += cutter->interval_ns, false);
	cutter->edge_ns = final_ns;
}

static void start(struct cutter *cutter, const struct event *event)
{
	const struct model_config config = {
		.names = decoder_names(cutter->decoder),
		.directory = cutter->directory,
		.detail = cutter->input->config.detail,
		.kinds = cutter->kinds,
		.slower_than_ns = cutter->input->config.slower_than_ns,
		/* Keeps sums of times far from overflow, whatever a damaged file says. */
		.start_ns = event->time_ns & (UINT64_MAX >> 2),
	};

	cutter->model = model_new(&config);
	cutter->start_ns = cutter->now_ns = config.start_ns;
	/* The same for each replay of this trace, so that two logs of it are one run. */
	snprintf(cutter->run, sizeof(cutter->run), "%012" PRIx64,
		 ((event->time_ns + event->tid) * UINT64_C(0x9e3779b97f4a7c15)) >> 16);
	if (cutter->early_lost)
		model_lost(cutter->model, cutter->early_lost, cutter->early_until_ns);
}

static bool is_jump(const struct cutter *cutter, uint64_t time_ns)
{
	return time_ns > cutter->now_ns ? time_ns - cutter->now_ns > STEP_FORWARD_MAX_NS
					: cutter->now_ns - time_ns > STEP_BACK_MAX_NS;
}

void cutter_event(struct cutter *cutter, struct event *event)
{
	if (!(cutter->kinds & EVENT_BIT(event->kind)))
		return;
	if (!cutter->model) {
		if (event->kind == EVENT_SWITCH || event->kind == EVENT_WAKE)
			return;
		start(cutter, event);
	}
	event->time_ns += cutter->shift_ns;
	if (is_jump(cutter, event->time_ns)) {
		cutter_note(cutter,
			    _("its clock jumps, so it may be damaged; each jump counts as a "
			      "lost event and takes no time"));
		cutter->shift_ns += cutter->now_ns - event->time_ns;
		event->time_ns = cutter->now_ns;
		model_lost(cutter->model, 0, cutter->now_ns);
	} else if (event->time_ns < cutter->now_ns) {
		cutter_note(cutter,
			    _("some events are out of order, so some durations may be wrong"));
	}
	cutter->now_ns = max_u64(cutter->now_ns, event->time_ns);

	if (cutter->edge_ns == UNKNOWN && event->kind == EVENT_EXIT)
		cutter->edge_ns = edge_after(cutter, cutter->now_ns);
	if (event->time_ns > cutter->edge_ns)
		cut_until(cutter, event->time_ns);
	model_event(cutter->model, event);
}

void cutter_lost(struct cutter *cutter, uint64_t count, uint64_t until_ns)
{
	until_ns += cutter->shift_ns;
	if (!cutter->model) {
		cutter->early_lost += count ? count : 1;
		cutter->early_until_ns = max_u64(cutter->early_until_ns, until_ns);
		return;
	}
	model_lost(cutter->model, count, is_jump(cutter, until_ns) ? cutter->now_ns : until_ns);
}

/* With the version or the header's size, since a perf.data holds the bare magic of a trace.dat. */
static const char trace_starts[][12] = {
	"\x17\x08\x44tracing6", "\x17\x08\x44tracing7", "PERFILE2\x68", "PERFILE2\x10", "2ELIFREP",
};

bool cutter_trace_starts_at(const struct cutter *cutter, uint64_t offset)
{
	char head[sizeof(*trace_starts)];
	struct error ignored;

	if (input_read(cutter->input, offset, head, sizeof(head), &ignored))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(trace_starts); i++) {
		if (!memcmp(head, trace_starts[i], sizeof(head)))
			return true;
	}
	return false;
}

/* Traces that were joined with cat would read as the first alone. */
static int note_next_trace(struct cutter *cutter, uint64_t from, struct error *error)
{
	const size_t length = sizeof(*trace_starts);
	const struct input *input = cutter->input;
	uint64_t next = UNKNOWN;
	char chunk[64 << 10];

	for (; next == UNKNOWN && from < input->size; from += sizeof(chunk) - length) {
		size_t size = min_u64(sizeof(chunk), input->size - from);

		cutter->sink->progress(cutter->sink, from, input->size);
		if (input_read(input, from, chunk, size, error))
			return -1;
		for (size_t i = 0; i < ARRAY_SIZE(trace_starts); i++) {
			const char *found = memmem(chunk, size, trace_starts[i], length);

			if (found)
				next = min_u64(next, from + (found - chunk));
		}
	}
	if (next != UNKNOWN)
		cutter_note(
			cutter,
			_("another trace starts at byte %llu and is left out; replay each by itself"),
			(unsigned long long)next);
	return 0;
}

int cutter_finish(struct cutter *cutter, uint64_t own_bytes, struct error *error)
{
	const struct snapshot *open = cutter->snapshot;

	if (note_next_trace(cutter, own_bytes, error))
		return -1;
	if (cutter->edge_ns != UNKNOWN) {
		/* Rates divide by the interval, so even a single event gets one. */
		cut(cutter, max_u64(cutter->now_ns, cutter->start_ns + 1), true);
		return 0;
	}
	if (open->nr_notes)
		error_set(error, _("%s; no KVM exit could be read"), open->notes[0]);
	else
		error_set(error, _("%s holds no KVM exits"), cutter->input->name);
	return input_advise(error);
}
