// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/*
 * Usage: history REAL VMS MINUTES LIFETIME STORE|-
 *
 * Makes a synthetic history, as a store or as a log on standard output. Each VM's minute is one of
 * those in the recording REAL, with every number changed at random. A VM lives LIFETIME minutes.
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "format/json_writer.h"
#include "replay/recording.h"
#include "store/store_writer.h"

#define MINUTE_NS (60 * NS_PER_SEC)
#define START_NS  (UINT64_C(1767225600) * NS_PER_SEC) /* 2026-01-01T00:00:00Z */

/* From 0.75 to 1.25 times as much, rounded at random. */
static uint64_t vary(uint64_t value)
{
	return value == UNKNOWN ? value
				: (uint64_t)((double)value * (0.75 + drand48() / 2) + drand48());
}

static void vary_durations(struct count_row *row, uint8_t buffer[HIST_PACKED_MAX])
{
	struct stats *stats = &row->stats, real = *stats;
	struct hist hist = { 0 };
	double squares = 0;
	unsigned int bucket;
	uint64_t count;

	stats->timed = stats->total_ns = 0;
	while (hist_next(&row->hist, &bucket, &count)) {
		uint64_t ns = vary(hist_bucket_low(bucket) * 9 / 8);

		count = max_u64(vary(count), 1);
		hist_add(&hist, hist_bucket(ns), count);
		stats->min_ns = stats->timed ? min_u64(stats->min_ns, ns) : ns;
		stats->max_ns = stats->timed ? max_u64(stats->max_ns, ns) : ns;
		stats->timed += count;
		stats->total_ns += count * ns + (count > 2 ? lrand48() % count : 0);
		squares += (double)count * (double)ns * (double)ns;
	}
	row->hist = hist_pack(&hist, buffer);
	hist_release(&hist);
	stats->squares = wide_from_real(squares);
	stats->exits = stats->timed;
	stats->to_vmm = real.to_vmm == real.exits ? stats->exits : vary(real.to_vmm);
	stats->halt_ns = real.halt_ns == real.total_ns
				 ? stats->total_ns
				 : min_u64(vary(real.halt_ns), stats->total_ns);
	stats->wait_ns = vary(real.wait_ns);
	stats->halt_wait_ns =
		real.halt_wait_ns == real.wait_ns ? stats->wait_ns : vary(real.halt_wait_ns);
}

static void vary_rows(struct packed_rows **rows)
{
	uint8_t buffer[HIST_PACKED_MAX];
	struct row_packer packer;

	row_packer_begin(&packer);
	packed_rows_for_each(cursor, *rows) {
		struct count_row row = cursor.row;

		if (row.stats.timed) {
			vary_durations(&row, buffer);
		} else {
			for_each_kept_metric(metric) {
				if (metric->merge == MERGE_SUM)
					*metric_place(metric, &row.stats) =
						vary(*metric_place(metric, &row.stats));
			}
		}
		row_packer_add(&packer, &row);
	}
	packed_rows_unref(*rows);
	*rows = row_packer_finish(&packer);
}

static void add_vm(struct snapshot *snapshot, const struct snapshot *real, int number)
{
	struct vm *vm = snapshot_copy_vm(snapshot, real->vms);

	vm->pid = 1000 + number;
	free(vm->name);
	vm->name = xasprintf("guest-%d", number);
	for (size_t i = 0; i < vm->stats.count; i++) {
		vm->stats.items[i].value = vary(vm->stats.items[i].value);
		vm->stats.items[i].span_ns = snapshot->interval_ns;
	}
	vm_for_each_vcpu(vcpu, vm) {
		for (int part = 0; part < TIME_PARTS; part++)
			vcpu->time_ns[part] = vary(vcpu->time_ns[part]);
		for_each_dimension(id)
			vary_rows(&vcpu->rows[id]);
		for (size_t i = 0; i < vcpu->lists.nr_slow; i++) {
			uint64_t before_ns = (uint64_t)(drand48() * (double)MINUTE_NS);
			struct exit_record *slow = &vcpu->lists.slow[i];

			slow->wall_ns = snapshot->wall_ns - before_ns;
			slow->elapsed_ns = snapshot->elapsed_ns - before_ns;
			slow->duration_ns = vary(slow->duration_ns);
			slow->wait_ns = vary(slow->wait_ns);
		}
	}
}

int main(int argc, char **argv)
{
	struct store_writer *store = NULL;
	struct snapshot **real = NULL, *snapshot;
	int nr_vms, minutes, lifetime;
	struct recording *recording;
	uint64_t elapsed_ns = 0;
	struct error error;
	size_t nr_real = 0;

	if (argc != 6)
		errx(2, "usage: history REAL VMS MINUTES LIFETIME STORE|-");
	nr_vms = (int)strtol(argv[2], NULL, 10);
	minutes = (int)strtol(argv[3], NULL, 10);
	lifetime = (int)strtol(argv[4], NULL, 10);
	recording = recording_open(argv[1], &(struct recording_config){ 0 }, &error);
	while (recording && recording_next(recording, &snapshot, &error) > 0)
		*ARRAY_APPEND(real, nr_real) = snapshot;
	if (strcmp(argv[5], "-") != 0 && nr_real)
		store = store_writer_open(
			&(struct store_config){ .path = argv[5], .converts = true }, &error);
	if (!nr_real || (!store && strcmp(argv[5], "-") != 0))
		errx(1, "%s", error.cause);

	for (int minute = 0; minute < minutes; minute++) {
		snapshot = snapshot_new_like(real[0]);
		snapshot->interval_ns = MINUTE_NS - NS_PER_MS + lrand48() % (2 * NS_PER_MS);
		snapshot->elapsed_ns = elapsed_ns += snapshot->interval_ns;
		snapshot->wall_ns = START_NS + elapsed_ns;
		for (int i = 0; i < nr_vms; i++)
			add_vm(snapshot, real[lrand48() % nr_real], minute / lifetime * nr_vms + i);
		snapshot_finish(snapshot);
		if (!store)
			json_write(stdout, snapshot, NULL);
		else if (store_writer_add(store, snapshot, &(struct findings){ 0 }, &error))
			errx(1, "%s", error.cause);
		snapshot_unref(snapshot);
	}
	if (store_writer_close(store, &error))
		errx(1, "%s", error.cause);
	return fflush(stdout) != 0;
}
