/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_REPLAY_CUTTER_H
#define KVMTOP_SOURCE_REPLAY_CUTTER_H

/* Cuts a trace's events into intervals by its own clock, through the same model as a live run. */

#include "model/model.h"
#include "source/decoder.h"
#include "source/replay/input.h"

/* Where the reader of a trace sends its results. */
struct sink {
	void (*interval)(struct sink *sink, const struct snapshot *snapshot);
	void (*progress)(struct sink *sink, uint64_t done, uint64_t total);
};

struct cutter {
	/* The reader fills these in before the first event. */
	struct host_info host;
	struct decoder *decoder;     /* see cutter_bind() */
	unsigned int kinds;          /* it may clear those that were not recorded */
	struct directory *directory; /* or NULL */
	uint64_t wall_offset_ns;     /* from the trace's clock to the time of day; or UNKNOWN */

	const struct input *input;
	struct sink *sink;
	struct model *model;       /* NULL until KVM's first event */
	struct snapshot *snapshot; /* the open interval, with its notes so far */
	char run[24];
	uint64_t interval_ns;
	uint64_t start_ns, now_ns;
	uint64_t edge_ns;  /* UNKNOWN until the first exit */
	uint64_t shift_ns; /* added to time stamps, modulo 2^64, since the clock jumped */
	uint64_t early_lost, early_until_ns;
};

void cutter_init(struct cutter *cutter, const struct input *input, struct sink *sink,
		 const char *source);
void cutter_release(struct cutter *cutter);

/* Makes the decoder from the file's formats. */
int cutter_bind(struct cutter *cutter, struct tep_handle *tep, struct error *error);

/* Events come in order of time. It may change @event's. */
void cutter_event(struct cutter *cutter, struct event *event);
/* As model_lost(). */
void cutter_lost(struct cutter *cutter, uint64_t count, uint64_t until_ns);
/* A note on the open interval. The file's name is put in front. */
void cutter_note(struct cutter *cutter, const char *format, ...) PRINTF_LIKE(2, 3);
bool cutter_trace_starts_at(const struct cutter *cutter, uint64_t offset);
/*
 * Sends the last interval, with a note if another trace follows. The file is known to be this
 * trace's up to @own_bytes. Fails if the trace had no exit.
 */
int cutter_finish(struct cutter *cutter, uint64_t own_bytes, struct error *error);

/* Both read a whole trace. They hand it to libraries that may crash if it is damaged. */
int perf_data_read(const struct input *input, struct sink *sink, struct error *error);
int trace_dat_read(const struct input *input, struct sink *sink, struct error *error);

#endif
