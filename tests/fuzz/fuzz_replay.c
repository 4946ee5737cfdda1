// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/*
 * A libFuzzer target for the readers that kvmtop has of its own: of logs, stores, perf.data and
 * text. The last two run in this process, where a fault shows, and not in a child as they do in
 * kvmtop. Of a trace.dat, only the repair of a cut is ours.
 */

#include <assert.h>
#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/little_endian.h"
#include "format/json_writer.h"
#include "replay/interval_splitter.h"
#include "format/codec.h"
#include "model/merge.h"
#include "replay/recording.h"
#include "replay/trace_dat/layout.h"
#include "store/segment.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
enum tep_errno __real_tep_parse_event(struct tep_handle *tep, const char *text, unsigned long size,
				      const char *system);
enum tep_errno __wrap_tep_parse_event(struct tep_handle *tep, const char *text, unsigned long size,
				      const char *system);

/*
 * libtraceevent's parser has faults that are not ours to find, so it gets only formats that stand
 * unchanged, with the size before them, in the file that $FUZZ_FORMATS names. Without that, it
 * gets all, as those that the reader of text makes are ours.
 */
enum tep_errno __wrap_tep_parse_event(struct tep_handle *tep, const char *text, unsigned long size,
				      const char *system)
{
	static char *formats;
	static size_t length;

	if (!formats && getenv("FUZZ_FORMATS"))
		formats = file_read_all(&length, "%s", getenv("FUZZ_FORMATS"));
	if (getenv("FUZZ_FORMATS") && (!formats || !memmem(formats, length, text - 8, size + 8)))
		return TEP_ERRNO__PARSE_EVENT_FAILED;
	return __real_tep_parse_event(tep, text, size, system);
}

static char *as_json(const struct snapshot *snapshot)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	assert(stream);
	json_write(stream, snapshot, NULL);
	fclose(stream);
	return text;
}

static void save_block(const char *path, const struct block *block)
{
	FILE *file = fopen(path, "we");

	assert(file);
	fwrite(block->data, 1, block->size, file);
	fclose(file);
}

/* Whatever a reader accepts must pass through the codec unchanged. */
static void on_interval(__attribute__((unused)) struct sink *sink, const struct snapshot *snapshot)
{
	char *before = as_json(snapshot), *after;
	struct block block = { 0 };
	struct snapshot *copy;

	codec_encode(&block, snapshot, true);
	if (getenv("FUZZ_BLOCK"))
		save_block(getenv("FUZZ_BLOCK"), &block);
	copy = codec_decode(block.data, block.size);
	assert(copy && copy->exits == snapshot->exits);
	after = as_json(copy);
	assert(!strcmp(before, after));
	snapshot_unref(copy);
	free(block.data);
	free(before);
	free(after);
}

/* The checksum is made right, or no change would get past it. */
static void read_block(const uint8_t *data, size_t size)
{
	uint8_t *bytes = xmemdup(data, size);
	struct snapshot *snapshot, *sum = NULL;

	put_le(bytes + size - 4, crc32_z(0, bytes, size - 4), 4);
	snapshot = codec_decode(bytes, size);
	for (int i = 0; snapshot && i < 2; i++) {
		snapshot_accumulate(&sum, snapshot, ENDED_ON_SCREEN);
		free(as_json(sum));
	}
	snapshot_unref(sum);
	snapshot_unref(snapshot);
	free(bytes);
}

static void on_progress(__attribute__((unused)) struct sink *sink, uint64_t done, uint64_t total)
{
	if (done > total)
		abort();
}

/* Its halves as two files, the second first. */
static struct recording *open_halves(const uint8_t *data, size_t size,
				     struct recording_config config, struct error *error)
{
	const uint8_t *newline = memchr(data + size / 2, '\n', size - size / 2);
	const size_t edges[] = { 0, newline ? (size_t)(newline + 1 - data) : size / 2, size };
	struct recording *recording;
	char paths[2][32];
	const char *more = paths[0];
	int fds[2];

	for (int i = 0; i < 2; i++) {
		fds[i] = memfd_create("half", 0);
		if (write(fds[i], data + edges[i], edges[i + 1] - edges[i]) < 0)
			abort();
		snprintf(paths[i], sizeof(paths[i]), "/proc/self/fd/%d", fds[i]);
	}
	config.more_paths = &more;
	config.nr_more_paths = 1;
	recording = recording_open(paths[1], &config, error);
	close(fds[0]);
	close(fds[1]);
	return recording;
}

/* A repair adds no more than a table of CPUs. */
static void repair_trace_dat(const struct input *input)
{
	struct dat_layout layout;
	struct input copy = { 0 };
	struct error error;

	dat_find_layout(input, &layout);
	assert(!layout.cut || layout.end <= input->size);
	if (layout.cut && !dat_repair(input, &layout, &copy, &error))
		assert((uint64_t)lseek(copy.fd, 0, SEEK_END) <= input->size + (1 << 20));
	spill_release(&copy.spool);
	free(layout.patches);
}

/* It closes @recording, which may be NULL. */
static void read_recording(struct recording *recording)
{
	struct snapshot *snapshot;
	struct error error;

	if (!recording)
		return;
	while (recording_next(recording, &snapshot, &error) > 0) {
		on_interval(NULL, snapshot);
		snapshot_unref(snapshot);
	}
	snapshot_unref(recording_total(recording, &error));
	recording_close(recording);
}

static void read_log(const uint8_t *data, size_t size, const struct recording_config *config)
{
	struct error error;

	read_recording(size % 3 ? recording_open_memory("fuzz", data, size, config, &error)
				: open_halves(data, size, *config, &error));
}

/* Makes the checksums of headers right, or no change to one would get past them. */
static void mend_headers(uint8_t *bytes, size_t size)
{
	const size_t checked = FRAME_HEADER_SIZE - 4;

	for (size_t at = 0; at + FRAME_HEADER_SIZE <= size; at++) {
		if (!memcmp(bytes + at, FRAME_MAGIC, sizeof(FRAME_MAGIC)))
			put_le(bytes + at + checked, crc32_z(0, bytes + at, checked), 4);
	}
}

static void save_segment(const char *folder, uint64_t number, uint8_t *bytes, size_t size)
{
	char name[SEGMENT_NAME_MAX];
	char *path = xasprintf("%s/%s", folder, segment_name(name, number));

	save_block(path, &(struct block){ .data = bytes, .size = size });
	free(path);
}

/* A store in @folder of two segments: the input as it is, and with its headers mended. */
static void read_store(const char *folder, const uint8_t *data, size_t size,
		       struct recording_config config)
{
	uint8_t *bytes = xmemdup(data, size);
	struct error error;

	save_segment(folder, 2, bytes, size);
	mend_headers(bytes, size);
	save_segment(folder, 1, bytes, size);
	free(bytes);
	if (size % 3 == 1)
		config.since = (struct moment){ .kind = MOMENT_AFTER_START, .ns = NS_PER_SEC };
	if (size % 5 == 1)
		config.run = RUN_LAST;
	read_recording(recording_open(folder, &config, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct recording_config config = {
		.interval_ns = size % 2 ? 0 : 60 * NS_PER_SEC,
		.detail = DETAIL_CAUSES,
		.slower_than_ns = NS_PER_MS,
	};
	struct sink sink = { on_interval, on_progress };
	struct input input;
	struct error error;

	if (size && getenv("FUZZ_STORE")) {
		read_store(getenv("FUZZ_STORE"), data, size, config);
		return 0;
	}
	if (size > 4 && data[0] == CODEC_VERSION) {
		read_block(data, size);
		return 0;
	}
	if (!input_open_memory(&input, "fuzz", data, size, &config, &error)) {
		if (input.kind == INPUT_LOG)
			read_log(data, size, &config);
		else if (input.kind == INPUT_PERF_DATA)
			perf_data_read(&input, &sink, &error);
		else if (input.kind == INPUT_TEXT)
			text_trace_read(&input, &sink, &error);
		else if (input.kind == INPUT_TRACE_DAT)
			repair_trace_dat(&input);
	}
	input_close(&input);
	return 0;
}
