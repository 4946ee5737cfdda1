// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/*
 * repeat_perf FILE TIMES NEW: makes a long perf.data out of a short one, by repeating its samples
 * at later times, a round for each copy. FILE has this machine's byte order, and its samples begin
 * with IP, TID and TIME, as those of "perf kvm stat record" do.
 */

#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* Offsets in the file's header, and in a sample. */
#define DATA_OFFSET 40
#define DATA_SIZE   48
#define FEATURES    72
#define SAMPLE_TIME 24

#define RECORD_FINISHED_ROUND 68

static uint64_t load(const char *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static void add(char *at, uint64_t more)
{
	uint64_t value = load(at) + more;

	memcpy(at, &value, sizeof(value));
}

struct data {
	char *samples, *others;
	size_t samples_size, others_size;
	uint64_t span_ns;
};

/* The threads must not end between the copies, so their exit records are dropped. */
static void split(const char *records, size_t size, struct data *data)
{
	FILE *samples = open_memstream(&data->samples, &data->samples_size);
	FILE *others = open_memstream(&data->others, &data->others_size);
	uint64_t first_ns = UINT64_MAX, last_ns = 0;
	struct perf_event_header header;

	if (!samples || !others)
		err(1, "open_memstream");
	for (const char *at = records; at < records + size; at += header.size) {
		memcpy(&header, at, sizeof(header));
		if (header.type == PERF_RECORD_SAMPLE) {
			first_ns = min_u64(first_ns, load(at + SAMPLE_TIME));
			last_ns = max_u64(last_ns, load(at + SAMPLE_TIME));
			fwrite(at, header.size, 1, samples);
		} else if (header.type != PERF_RECORD_EXIT &&
			   header.type != RECORD_FINISHED_ROUND) {
			fwrite(at, header.size, 1, others);
		}
	}
	fclose(samples);
	fclose(others);
	data->span_ns = last_ns - first_ns + 1;
}

static void write_copies(struct data *data, uint64_t times, FILE *out)
{
	const struct perf_event_header round = { RECORD_FINISHED_ROUND, 0, sizeof(round) };
	struct perf_event_header header;

	fwrite(data->others, 1, data->others_size, out);
	while (times--) {
		fwrite(data->samples, 1, data->samples_size, out);
		fwrite(&round, sizeof(round), 1, out);
		for (size_t at = 0; at < data->samples_size; at += header.size) {
			memcpy(&header, data->samples + at, sizeof(header));
			add(data->samples + at + SAMPLE_TIME, data->span_ns);
		}
	}
}

int main(int argc, char **argv)
{
	uint64_t times, start, end, growth;
	struct data data;
	size_t size;
	char *file;
	FILE *out;

	if (argc != 4)
		errx(2, "usage: repeat_perf FILE TIMES NEW");
	file = file_read_all(&size, "%s", argv[1]);
	if (!file)
		err(1, "%s", argv[1]);
	times = strtoull(argv[2], NULL, 10);
	start = load(file + DATA_OFFSET);
	end = start + load(file + DATA_SIZE);
	split(file + start, end - start, &data);

	growth = data.others_size + times * (data.samples_size + sizeof(struct perf_event_header)) -
		 (end - start);
	add(file + DATA_SIZE, growth);
	/* A table of sections follows the data, with an entry for each feature. */
	for (int i = __builtin_popcountll(load(file + FEATURES)); i--;)
		add(file + end + 16 * (size_t)i, growth);

	out = fopen(argv[3], "w");
	if (!out)
		err(1, "%s", argv[3]);
	fwrite(file, 1, start, out);
	write_copies(&data, times, out);
	fwrite(file + end, 1, size - end, out);
	if (ferror(out) || fclose(out))
		err(1, "%s", argv[3]);
	free(data.samples);
	free(data.others);
	free(file);
	return 0;
}
