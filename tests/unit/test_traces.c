// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The readers of trace.dat and perf.data, on synthetic files. cli/replay has the real ones. */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "replay/recording.h"
#include "trace_writer.h"
#include "unit.h"

#define T0     (5 * NS_PER_SEC)
#define US(us) (T0 + (us)*NS_PER_US)

#define ENTRY(us, cpu, tid) ((struct step){ STEP_ENTRY, US(us), cpu, tid, 0 })
#define EXIT(us, cpu, tid)  ((struct step){ STEP_EXIT, US(us), cpu, tid, 0 })
#define ROUND               ((struct step){ .kind = STEP_ROUND })
#define END                 ((struct step){ .kind = STEP_END })

static const struct trace_style styles[] = {
	{ .container = PERF_FILE },
	{ .container = PERF_PIPE },
	{ .container = PERF_FILE, .big_endian = true },
	{ .container = PERF_PIPE, .big_endian = true },
	{ .container = PERF_FILE, .hole = UINT64_C(5) << 30 },
#ifdef HAVE_TRACECMD
	{ .container = TRACE_DAT, .page_size = 4096 },
	{ .container = TRACE_DAT, .page_size = 65536 },
	{ .container = TRACE_DAT, .page_size = 4096, .hole = UINT64_C(4) << 30 },
	{ .container = TRACE_DAT, .page_size = 4096, .big_endian = true },
	{ .container = TRACE_DAT, .page_size = 65536, .big_endian = true, .absolute_times = true },
#endif
};

#define STYLES_END (styles + ARRAY_SIZE(styles))

static struct error error;

static FILE *make_file(const struct trace_style *style, const struct step *steps)
{
	FILE *file = fdopen(memfd_create("trace", 0), "w+");

	require(file);
	write_trace(file, style, steps);
	return file;
}

static struct recording *open_file(FILE *file, uint64_t interval_ns)
{
	const struct recording_config config = { interval_ns, DETAIL_CAUSES,
						 .slower_than_ns = 1000 };
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	return recording_open(path, &config, &error);
}

static struct recording *open_steps(const struct trace_style *style, const struct step *steps,
				    uint64_t interval_ns)
{
	FILE *file = make_file(style, steps);
	struct recording *recording = open_file(file, interval_ns);

	fclose(file);
	return recording;
}

static struct snapshot *finish(struct recording *recording)
{
	struct snapshot *total;

	if (!recording)
		fail_msg("%s", error.cause);
	total = recording_total(recording, &error);
	require(total);
	recording_close(recording);
	return total;
}

static struct snapshot *total_of(const struct trace_style *style, const struct step *steps)
{
	return finish(open_steps(style, steps, 0));
}

static void expect_first_vcpu(const struct snapshot *total, uint64_t exits, uint64_t timed,
			      uint64_t total_us)
{
	struct row_cursor cursor;

	require(total->nr_vms && total->vms[0].nr_vcpus);
	cursor = packed_rows_begin(total->vms[0].vcpus[0].rows[DIM_CAUSE]);
	require(row_cursor_next(&cursor));
	assert_string_equal(cursor.row.reason, "HVC64");
	assert_int_equal(cursor.row.stats.exits, exits);
	assert_int_equal(cursor.row.stats.timed, timed);
	assert_int_equal(cursor.row.stats.total_ns, total_us * NS_PER_US);
}

TEST(every_layout_gives_the_same_numbers)
{
	/*
	 * CPU 0 is read first, CPUs 1 and 2 are empty, and an entry comes a round before its exit.
	 */
	const struct step steps[] = {
		ENTRY(0, 0, 101),
		ENTRY(1005, 0, 101),
		{ STEP_STRANGE, US(1500), 0, 101, 0 },
		ROUND,
		EXIT(2000, 0, 101),
		EXIT(1000, 3, 101),
		ENTRY(2007, 3, 101),
		EXIT(3000, 3, 101),
		ROUND,
		END,
	};

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct snapshot *total = total_of(style, steps);
		const struct vcpu *vcpu = &total->vms[0].vcpus[0];

		expect_first_vcpu(total, 3, 2, 5 + 7);
		assert_string_equal(total->host.arch, "arm64");
		assert_int_equal(total->interval_ns, 3000 * NS_PER_US);
		assert_int_equal(total->wall_ns, UNKNOWN);
		assert_int_equal(total->lost, 0);
		assert_int_equal(total->nr_notes, 0);
		assert_int_equal(vcpu->tid, 101);
		assert_int_equal(vcpu->time_ns[TIME_VMM], UNKNOWN);
		assert_int_equal(vcpu->lists.slow[1].cpu, 3);
		assert_int_equal(vcpu->lists.slow[1].pc, 0xffff800008001234);
		assert_int_equal(total->vms[0].pid,
				 style->container == TRACE_DAT ? UNKNOWN_ID : 100);
		assert_string_equal(total->host.name,
				    style->container == TRACE_DAT ? "" : "synthetic-1");
		snapshot_unref(total);
	}
}

TEST(no_duration_spans_a_loss)
{
	for (const struct trace_style *style = styles; style < STYLES_END; style++)
		for (int i = 0; i < 4; i++) {
			const uint64_t count = i & 1 ? 5000 : 0, extends = i >> 1;
			/* The thread shows up on another CPU before the gap is noticed. */
			const struct step steps[] = {
				ENTRY(0, 0, 101),
				EXIT(10, 0, 101),
				{ STEP_LOST, US(3000000), 0, 101, count },
				{ STEP_EXIT, US(3000000), 0, 101, extends },
				ENTRY(3000004, 0, 101),
				ENTRY(2000000, 1, 101),
				END,
			};
			struct snapshot *total = total_of(style, steps);

			expect_first_vcpu(total, 2, 1, 4);
			assert_int_equal(total->lost, count ? count : 1);
			snapshot_unref(total);
		}
}

TEST(a_throttled_event_is_a_loss_only_if_it_is_used)
{
	for (const struct trace_style *style = styles; style < STYLES_END; style++)
		for (int used = 0; used < 2 && style->container != TRACE_DAT; used++) {
			const struct step steps[] = {
				EXIT(0, 0, 101),
				{ STEP_THROTTLE, US(2), 0, 101, used ? STEP_EXIT : STEP_STRANGE },
				ENTRY(5, 0, 101),
				END,
			};
			struct snapshot *total = total_of(style, steps);

			expect_first_vcpu(total, 1, !used, used ? 0 : 5);
			assert_int_equal(total->lost, used);
			snapshot_unref(total);
		}
}

/* One tracepoint tells both the start and the end, and Book3S HV has no other for the end. */
TEST(a_halt_on_power_ends_when_the_vcpu_wakes)
{
	const struct step steps[] = {
		EXIT(0, 0, 101),
		{ STEP_SLEEP, US(10), 0, 101, 0 },
		{ STEP_WAKE, US(110), 0, 101, 0 },
		ENTRY(150, 0, 101),
		END,
	};

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct trace_style power = *style;
		struct snapshot *total;

		power.power = true;
		total = total_of(&power, steps);
		assert_string_equal(total->host.arch, "powerpc");
		assert_int_equal(total->vms[0].vcpus[0].time_ns[TIME_SLEEP], 100 * NS_PER_US);
		assert_int_equal(total->vms[0].vcpus[0].time_ns[TIME_POLL], UNKNOWN);
		snapshot_unref(total);
	}
}

TEST(a_vm_has_the_name_of_its_process_at_the_time)
{
	const struct step steps[] = {
		{ STEP_COMM, 0, 0, 100, 1 },
		{ STEP_COMM, US(0), 0, 101, 7 },
		EXIT(1, 0, 101),
		{ STEP_DIE, US(2), 0, 101, 0 },
		{ STEP_COMM, US(9), 0, 200, 3 },
		{ STEP_COMM, US(3), 1, 200, 2 },
		EXIT(4, 1, 201),
		EXIT(5, 1, 301),
		END,
	};

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct snapshot *total;

		if (style->container == TRACE_DAT)
			continue;
		total = total_of(style, steps);
		require(total->nr_vms == 3);
		assert_string_equal(total->vms[0].name, "vm1");
		assert_string_equal(total->vms[1].name, "vm2");
		assert_null(total->vms[2].name);
		snapshot_unref(total);
	}
}

TEST(intervals_follow_the_clock_and_can_be_sought)
{
	const struct step steps[] = {
		ENTRY(0, 0, 101),
		EXIT(98, 0, 101),
		ENTRY(100, 0, 101),
		EXIT(350, 0, 101),
		ENTRY(360, 0, 101),
		EXIT(370, 0, 101),
		END,
	};
	static const struct {
		size_t index;
		uint64_t exits, end_us;
	} visits[] = { { 3, 2, 370 }, { 0, 1, 100 }, { 2, 0, 300 }, { 1, 0, 200 } };

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct recording *recording = open_steps(style, steps, 100 * NS_PER_US);
		struct snapshot *snapshot;

		require(recording);
		for (size_t i = 0; i < ARRAY_SIZE(visits); i++) {
			assert_int_equal(recording_seek(recording, visits[i].index, &error), 0);
			require(recording_next(recording, &snapshot, &error) == 1);
			assert_int_equal(snapshot->exits, visits[i].exits);
			assert_int_equal(snapshot->elapsed_ns, visits[i].end_us * NS_PER_US);
			snapshot_unref(snapshot);
		}
		recording_close(recording);
	}
}

/* With pages of 64 KiB, it is large enough for memory to be given back on the way. */
TEST(a_large_trace_loses_nothing)
{
	static struct step steps[601];

	for (int i = 0; i < 300; i++) {
		steps[2 * i] = EXIT(10 * i, i % 3, 101);
		steps[2 * i + 1] = ENTRY(10 * i + 3, i % 4, 101);
	}
	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct snapshot *total = total_of(style, steps);

		expect_first_vcpu(total, 300, 300, 900);
		assert_int_equal(total->nr_notes, 0);
		snapshot_unref(total);
	}
}

#ifdef HAVE_TRACECMD
/* A compressed file is opened again to give memory back, and the library warns each time. */
TEST(an_unknown_option_is_no_damage)
{
	static const char cpu_count[] = "\x08\0\x04\0\0\0\x04\0\0\0";
	const struct trace_style style = { .container = TRACE_DAT, .page_size = 65536 };
	static struct step steps[601];
	FILE *plain, *packed = fdopen(memfd_create("packed", 0), "w+");
	char command[200], *bytes, *option;
	struct snapshot *total;
	size_t size;

	for (int i = 0; i < 600; i++)
		steps[i] = EXIT(10 * i, i % 3, 101);
	plain = make_file(&style, steps);
	snprintf(
		command, sizeof(command),
		"trace-cmd convert --file-version 7 --compression zstd -i /dev/fd/%d -o /dev/fd/%d >/dev/null",
		fileno(plain), fileno(packed));
	require(!system(command)); /* NOLINT(cert-env33-c) */
	bytes = file_read_all(&size, "/dev/fd/%d", fileno(packed));
	option = memmem(bytes, size, cpu_count, sizeof(cpu_count) - 1);
	require(option && pwrite(fileno(packed), "\x7f", 1, option - bytes) == 1);

	total = finish(open_file(packed, 0));
	assert_int_equal(total->exits, 600);
	assert_int_equal(total->lost + total->nr_notes, 0);
	snapshot_unref(total);
	free(bytes);
	fclose(plain);
	fclose(packed);
}
#endif

TEST(a_long_silence_is_one_interval)
{
	const struct step steps[] = { EXIT(0, 0, 101), ENTRY(UINT64_C(3600000000), 0, 101), END };

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct recording *recording = open_steps(style, steps, NS_PER_US);
		uint64_t length_ns;
		size_t count;

		require(recording);
		assert_int_equal(recording_measure(recording, &count, &length_ns, &error), 0);
		assert_int_equal(count, 3);
		assert_int_equal(length_ns, 3600 * NS_PER_SEC);
		recording_close(recording);
	}
}

TEST(a_wild_time_stamp_spoils_no_other_duration)
{
	const struct step steps[] = {
		EXIT(0, 0, 101),
		{ STEP_ENTRY, UINT64_C(1) << 58, 0, 101, 0 },
		ROUND,
		ROUND,
		EXIT(20, 0, 101),
		ENTRY(23, 0, 101),
		EXIT(30, 0, 101),
		ENTRY(35, 0, 101),
		END,
	};

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		struct snapshot *total = total_of(style, steps);

		expect_first_vcpu(total, 3, 2, 3 + 5);
		assert_true(total->lost > 0 && total->interval_ns < NS_PER_SEC);
		require(total->nr_notes == 1);
		assert_contains(total->notes[0], "its clock jumps");
		snapshot_unref(total);
	}
}

TEST(a_trace_without_exits_is_an_error)
{
	const struct step steps[] = { ENTRY(0, 0, 101), ENTRY(9000000, 0, 101), END };

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		assert_null(open_steps(style, steps, 0));
		assert_contains(error.cause, "holds no KVM exits");
		assert_contains(error.fix, "trace-cmd record");
	}
}

TEST(a_cut_file_is_never_taken_for_whole)
{
	const struct step steps[] = {
		EXIT(0, 0, 101), ENTRY(1, 0, 101), EXIT(2, 1, 101), ENTRY(3, 1, 101), END,
	};

	for (const struct trace_style *style = styles; style < STYLES_END; style++) {
		FILE *file;
		off_t size;

		if (style->hole || style->page_size > 4096)
			continue;
		file = make_file(style, steps);
		/* Odd sizes: a pipe that is cut between two records cannot be told from a whole
		 * one. */
		for (size = (ftello(file) - 1) | 1; size > 0; size = (size * 7 / 8 - 2) | 1) {
			struct recording *recording;
			struct snapshot *total;

			if (size == ftello(file))
				continue;
			require(!ftruncate(fileno(file), size));
			recording = open_file(file, 0);
			if (!recording) {
				assert_contains(error.cause, "/proc/self/fd/");
				continue;
			}
			total = finish(recording);
			assert_true(total->exits && total->nr_notes);
			snapshot_unref(total);
		}
		fclose(file);
	}
}

/* An open file would keep a live run's trace instance busy. */
TEST(the_child_holds_no_files_and_ends_with_the_recording)
{
	struct step steps[64] = { END };
	struct recording *recording;
	int ends[2];
	char byte;

	/* More intervals than a pipe holds, so the child is still there. */
	for (size_t i = 0; i + 1 < ARRAY_SIZE(steps); i++)
		steps[i] = EXIT(500 * i, 0, 101);
	require(!pipe2(ends, O_NONBLOCK));
	recording = open_steps(styles, steps, NS_PER_US);
	require(recording);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), 0);
	close(ends[1]);
	assert_int_equal(read(ends[0], &byte, 1), 0);
	close(ends[0]);
	recording_close(recording);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_layout_gives_the_same_numbers),
		cmocka_unit_test(no_duration_spans_a_loss),
		cmocka_unit_test(a_throttled_event_is_a_loss_only_if_it_is_used),
		cmocka_unit_test(a_halt_on_power_ends_when_the_vcpu_wakes),
		cmocka_unit_test(a_vm_has_the_name_of_its_process_at_the_time),
		cmocka_unit_test(intervals_follow_the_clock_and_can_be_sought),
		cmocka_unit_test(a_large_trace_loses_nothing),
#ifdef HAVE_TRACECMD
		cmocka_unit_test(an_unknown_option_is_no_damage),
#endif
		cmocka_unit_test(a_long_silence_is_one_interval),
		cmocka_unit_test(a_wild_time_stamp_spoils_no_other_duration),
		cmocka_unit_test(a_trace_without_exits_is_an_error),
		cmocka_unit_test(a_cut_file_is_never_taken_for_whole),
		cmocka_unit_test(the_child_holds_no_files_and_ends_with_the_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
