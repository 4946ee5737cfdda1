// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The log: what json_write() writes, the reader must read, and all that people do to it besides. */

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "format/json_writer.h"
#include "replay/recording.h"
#include "unit.h"

static struct error error;

static struct recording *open_text(const char *text, uint64_t interval_ns)
{
	struct recording_config config = { .interval_ns = interval_ns };

	return recording_open_memory("log", text, strlen(text), &config, &error);
}

static struct snapshot *next(struct recording *recording)
{
	struct snapshot *snapshot;

	require(recording);
	require(recording_next(recording, &snapshot, &error) == 1);
	return snapshot;
}

static struct snapshot *total_of(const char *text)
{
	struct recording *recording = open_text(text, 0);
	struct snapshot *total;

	require(recording);
	total = recording_total(recording, &error);
	require(total);
	recording_close(recording);
	return total;
}

/* @note is NULL if there must be none. */
static void expect_total(const char *text, uint64_t exits, const char *note)
{
	struct snapshot *total = total_of(text);

	assert_int_equal(total->exits, exits);
	assert_int_equal(total->nr_notes, note != NULL);
	if (note)
		assert_contains(total->notes[0], note);
	snapshot_unref(total);
}

static void expect_refusal(const char *text, const char *cause)
{
	assert_null(open_text(text, 0));
	assert_contains(error.cause, "log");
	assert_contains(error.cause, cause);
	assert_true(error.fix[0]);
}

static uint64_t maybe(uint64_t *seed, uint64_t bound)
{
	return random_below(seed, 4) ? random_below(seed, bound) : UNKNOWN;
}

static void add_random_row(uint64_t *seed, struct count_table *set, const char *reason,
			   const char *cause)
{
	struct count_row row = {
		.reason = reason, .cause = cause, .esr = UNKNOWN, .stats = STATS_EMPTY
	};
	uint8_t packed[HIST_PACKED_MAX];
	struct hist hist = { 0 };

	if (cause)
		row.esr = maybe(seed, UINT64_C(1) << 56);
	row.stats.exits = 1 + random_below(seed, UINT64_C(1) << 55);
	row.stats.to_vmm = maybe(seed, 1000);
	for (int i = random_below(seed, 6); i > 0; i--) {
		uint64_t ns = random_below(seed, UINT64_C(2) << random_below(seed, 44));
		const struct stats one = { .timed = 1,
					   .total_ns = ns,
					   .halt_ns = i % 2 * ns,
					   .min_ns = ns,
					   .max_ns = ns,
					   .squares = wide_from_real((double)ns * ns) };

		stats_add(&row.stats, &one);
		hist_add(&hist, hist_bucket(ns), 1);
	}
	if (row.stats.timed && !random_below(seed, 8))
		row.stats.squares = wide_from_real(NAN);
	row.hist = hist_pack(&hist, packed);
	count_table_add_row(set, &row);
	hist_release(&hist);
}

static const char *const keys[] = { "cycles:G", "cycles:non-guest", "cpu/event=\"1\"/:H" };
static const char *const names[] = { "web01", "a,\"b\\", "仮想マシン-é", "{\"version\":1}]",
				     "%s%n" };

static void add_random_counters(uint64_t *seed, const struct snapshot *snapshot,
				struct counters *counters)
{
	for (size_t i = random_below(seed, 2); i < snapshot->nr_counter_keys; i++) {
		struct counter counter = { .value = maybe(seed, UINT64_C(1) << 56) };

		snprintf(counter.key, sizeof(counter.key), "%s", snapshot->counter_keys[i]);
		counter.exits = maybe(seed, 1000);
		counter.scaled = random_below(seed, 2);
		counters_add(counters, &counter);
	}
}

static void fill_vcpu(uint64_t *seed, struct vcpu *vcpu)
{
	struct count_table set[1] = { 0 };

	vcpu->weight = 1 + random_below(seed, 3);
	for (int part = 0; part < TIME_UNKNOWN; part++)
		vcpu->time_ns[part] = maybe(seed, NS_PER_SEC / 8);
	for (size_t r = random_below(seed, 6); r < ARRAY_SIZE(names); r++) {
		add_random_row(seed, set, names[r], NULL);
		for (size_t c = random_below(seed, 8); c < ARRAY_SIZE(names); c++)
			add_random_row(seed, set, names[r], names[c]);
	}
	vcpu->rows[DIM_CAUSE] = count_table_take(set, DIM_CAUSE);
	vcpu->slow_seen = random_below(seed, 14);
	for (uint64_t i = 0; i < vcpu->slow_seen; i++) {
		struct exit_record slow = { .wall_ns = maybe(seed, UINT64_C(1) << 56) };

		slow.elapsed_ns = random_below(seed, NS_PER_SEC);
		slow.duration_ns = random_below(seed, 8);
		slow.wait_ns = maybe(seed, 100);
		slow.pc = ~random_below(seed, 5000);
		slow.cpu = (int32_t)maybe(seed, 512);
		snprintf(slow.reason, sizeof(slow.reason), "%s", names[i % 5]);
		snprintf(slow.cause, sizeof(slow.cause), "%s", i % 2 ? names[i % 3] : "");
		lists_add_slow(&vcpu->lists, &slow);
	}
}

static struct snapshot *random_snapshot(uint64_t *seed)
{
	struct snapshot *snapshot = snapshot_new();

	if (random_below(seed, 4)) {
		snapshot->host = (struct host_info){ "host\"7", "arm64", "6.12", "bpf", MODE_NVHE };
		snapshot->wall_ns = random_below(seed, UINT64_C(4000000000000)) * NS_PER_MS;
		snprintf(snapshot->run, sizeof(snapshot->run), "5f3a9c");
		snprintf(snapshot->filters, sizeof(snapshot->filters), "-g 'w*' --per-vm");
	}
	snapshot->is_summary = random_below(seed, 2);
	snapshot->interval_ns = NS_PER_SEC + random_below(seed, NS_PER_MS);
	snapshot->elapsed_ns = snapshot->interval_ns + random_below(seed, UINT64_C(1) << 55);
	snapshot->lost = maybe(seed, 100);
	snapshot->detail = random_below(seed, 3);
	snapshot->slower_than_ns = random_below(seed, NS_PER_SEC);
	for (size_t i = random_below(seed, 4); i > 0; i--) {
		snapshot_add_note(snapshot, i % 2 ? "some-code" : NULL, names[i]);
		snapshot_add_counter_key(snapshot, keys[snapshot->nr_counter_keys]);
	}
	for (int v = random_below(seed, 4); v > 0; v--) {
		int32_t pid = v == 3 ? UNKNOWN_ID : v * 1000000;
		size_t name = random_below(seed, ARRAY_SIZE(names) + 1);
		struct vm *vm = snapshot_add_vm(snapshot, pid, maybe(seed, 100000),
						name < ARRAY_SIZE(names) ? names[name] : NULL);

		vm->owned = random_below(seed, 20);
		add_random_counters(seed, snapshot, &vm->other_threads);
		for (int c = random_below(seed, 4); c > 0; c--) {
			struct vcpu *vcpu = vm_add_vcpu(vm, c == 1 ? UNKNOWN_ID : 200 * c,
							c == 2 ? UNKNOWN_ID : 10 + c);

			fill_vcpu(seed, vcpu);
			add_random_counters(seed, snapshot, &vcpu->counters);
		}
	}
	snapshot_finish(snapshot);
	return snapshot;
}

#define SAME(member)      assert_int_equal(a->member, b->member)
#define SAME_TEXT(member) assert_string_equal(or_null(a->member), or_null(b->member))

static const char *or_null(const char *text)
{
	return text ? text : "(null)";
}

static void same_counters(const struct counters *a, const struct counters *b)
{
	SAME(count);
	for (size_t i = 0; i < a->count; i++) {
		SAME_TEXT(items[i].key);
		SAME(items[i].value);
		SAME(items[i].exits);
		SAME(items[i].scaled);
	}
}

static void same_row(const struct count_row *a, const struct count_row *b)
{
	SAME_TEXT(reason);
	SAME_TEXT(cause);
	SAME(esr);
	assert_memory_equal(&a->stats, &b->stats, offsetof(struct stats, squares));
	assert_true(wide_to_real(a->stats.squares) == wide_to_real(b->stats.squares) ||
		    (a->stats.squares.high == UNKNOWN && b->stats.squares.high == UNKNOWN));
	SAME(hist.size);
	assert_memory_equal(a->hist.bytes, b->hist.bytes, a->hist.size);
}

static void same_vcpu(const struct vcpu *a, const struct vcpu *b)
{
	struct row_cursor other = packed_rows_begin(b->rows[DIM_CAUSE]);

	SAME(id);
	SAME(tid);
	SAME(weight);
	SAME(exits);
	SAME(slow_seen);
	SAME(lists.nr_slow);
	assert_memory_equal(a->time_ns, b->time_ns, sizeof(a->time_ns));
	for (size_t i = 0; i < a->lists.nr_slow; i++) {
		assert_memory_equal(&a->lists.slow[i], &b->lists.slow[i],
				    offsetof(struct exit_record, reason));
		SAME_TEXT(lists.slow[i].reason);
		SAME_TEXT(lists.slow[i].cause);
	}
	same_counters(&a->counters, &b->counters);
	packed_rows_for_each(cursor, a->rows[DIM_CAUSE]) {
		require(row_cursor_next(&other));
		same_row(&cursor.row, &other.row);
	}
	assert_false(row_cursor_next(&other));
}

static void same_snapshot(const struct snapshot *a, const struct snapshot *b)
{
	assert_memory_equal(&a->host, &b->host, sizeof(a->host));
	SAME_TEXT(run);
	SAME_TEXT(filters);
	SAME(is_summary);
	SAME(wall_ns);
	SAME(elapsed_ns);
	SAME(interval_ns);
	SAME(lost);
	SAME(detail);
	SAME(slower_than_ns);
	SAME(exits);
	SAME(nr_notes);
	SAME(nr_counter_keys);
	SAME(nr_vms);
	for (size_t i = 0; i < a->nr_notes; i++)
		SAME_TEXT(notes[i]);
	for (size_t i = 0; i < a->nr_counter_keys; i++)
		SAME_TEXT(counter_keys[i]);
	for (size_t v = 0; v < a->nr_vms; v++) {
		SAME(vms[v].pid);
		SAME(vms[v].started);
		SAME_TEXT(vms[v].name);
		SAME(vms[v].owned);
		SAME(vms[v].nr_vcpus);
		same_counters(&a->vms[v].other_threads, &b->vms[v].other_threads);
		for (size_t c = 0; c < a->vms[v].nr_vcpus; c++)
			same_vcpu(&a->vms[v].vcpus[c], &b->vms[v].vcpus[c]);
	}
}

static char *written(const struct snapshot *snapshot)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	require(stream);
	json_write(stream, snapshot, NULL);
	require(!fclose(stream));
	assert_ptr_equal(strchr(text, '\n'), text + size - 1);
	return text;
}

TEST(what_is_written_is_read_back_equal)
{
	uint64_t seed = 20260105;

	for (int round = 0; round < 300; round++) {
		struct snapshot *original = random_snapshot(&seed), *copy;
		char *text = written(original);
		struct recording *recording = open_text(text, 0);

		copy = next(recording);
		same_snapshot(original, copy);
		snapshot_unref(copy);
		assert_int_equal(recording_next(recording, &copy, &error), 0);
		snapshot_unref(original);
		recording_close(recording);
		free(text);
	}
}

TEST(names_are_written_as_safe_text)
{
	struct snapshot *snapshot = snapshot_new();
	char *text;

	snapshot_add_vm(snapshot, 1, 2, "a,\"b\\\n\xff\033[2J\xc2\x9b");
	snapshot_finish(snapshot);
	text = written(snapshot);
	assert_contains(text, "\"name\":\"a,\\\"b\\\\???[2J?\"");
	free(text);
	snapshot_unref(snapshot);
}

TEST(missing_members_are_unknown_and_new_ones_ignored)
{
	struct snapshot *line = total_of(
		"{\"version\":1, \"kind\":\"interval\", \"time\":\"2026-01-05T19:32:11.004+05:30\",\n"
		" \"interval_ns\":1e9, \"later\":{\"vms\":[{\"x\":\"]}\"}]}, \"host\":{\"mode\":\"new\"},\n"
		" \"vms\":[{\"vcpus\":[{\"id\":3, \"pmu\":{\"cycles:G\":7, \"cycles:h\":null},\n"
		"   \"reasons\":[{\"name\":\"SYS64\", \"exits\":9674, \"later\":[1], \"timed\":2,\n"
		"     \"total_ns\":9, \"squares_ns2\":123456789012345670000,\n"
		"     \"causes\":[{\"name\":\"write X\", \"esr\":\"0x623a3016\", \"exits\":8900}]}]}],\n"
		"  \"pid\":4121}, {\"pid\":4122, \"exits\":6}]}\n");
	const struct vcpu *vcpu = &line->vms[0].vcpus[0];
	struct row_cursor cursor = packed_rows_begin(vcpu->rows[DIM_CAUSE]);

	assert_int_equal(line->wall_ns, UINT64_C(1767621731004000000));
	assert_int_equal(line->elapsed_ns, NS_PER_SEC);
	assert_int_equal(line->lost, UNKNOWN);
	assert_int_equal(line->host.mode, MODE_UNKNOWN);
	assert_int_equal(line->nr_counter_keys, 2);
	assert_int_equal(line->nr_notes, 0);
	assert_int_equal(line->vms[0].pid, 4121);
	assert_int_equal(line->vms[0].started, UNKNOWN);
	assert_int_equal(line->vms[1].exits, 6);
	assert_int_equal(vcpu->tid, UNKNOWN_ID);
	assert_int_equal(vcpu->time_ns[TIME_GUEST], UNKNOWN);
	assert_int_equal(vcpu->counters.items[0].exits, UNKNOWN);
	assert_int_equal(vcpu->counters.items[1].value, UNKNOWN);
	require(row_cursor_next(&cursor));
	assert_int_equal(cursor.row.stats.to_vmm, UNKNOWN);
	assert_int_equal(cursor.row.stats.min_ns, UNKNOWN);
	assert_true(wide_to_real(cursor.row.stats.squares) == 1.2345678901234567e20);
	require(row_cursor_next(&cursor));
	assert_int_equal(cursor.row.esr, 0x623a3016);
	assert_int_equal(cursor.row.stats.timed, 0);
	snapshot_unref(line);
}

#define VCPU(id, exits) "{\"id\":" #id ",\"reasons\":[{\"name\":\"R\",\"exits\":" #exits "}]}"
#define LINE(kind, run, end, length, vcpus)                                                        \
	"{\"version\":1,\"kind\":\"" kind "\",\"run\":\"" run "\",\"elapsed_ns\":" #end            \
	",\"interval_ns\":" #length ",\"vms\":[{\"pid\":1,\"vcpus\":[" vcpus "]}]}\n"
#define A1  LINE("interval", "a", 1000, 1000, VCPU(0, 1))
#define A2  LINE("interval", "a", 1999, 999, VCPU(0, 2))
#define A3  LINE("interval", "a", 3002, 1003, VCPU(0, 4))
#define SUM LINE("summary", "a", 3002, 3002, VCPU(0, 7))
#define B1  LINE("interval", "b", 1000, 1000, VCPU(0, 100))

TEST(no_run_counts_twice)
{
	expect_total(A1 A2 A3 SUM, 7, NULL);
	expect_total(SUM A1 B1 A2 A3, 107, NULL);
	expect_total(B1 SUM, 107, NULL);
	expect_total(A3 A1 A2, 7, NULL);
	expect_total(A1 A2 A1 A2 A3, 7, "line 3 is left out: it repeats");
	expect_total(SUM SUM, 7, "line 2 is left out: it repeats");
	expect_total(A1 A3 A2 LINE("interval", "a", 3002, 3002, VCPU(0, 7)), 7, "it repeats");
#define TWO_RUNS LINE("summary", "b", 1000, 4002, VCPU(0, 107))
	expect_total(TWO_RUNS TWO_RUNS, 107, "line 2 is left out: it repeats");
	/* Edges that were rounded are no overlap. */
	expect_total(A1 LINE("interval", "a", 1996, 999, VCPU(0, 2)), 3, NULL);
}

TEST(time_that_is_left_out_with_a_repeat_is_told)
{
	expect_total(A1 LINE("interval", "a", 3002, 3002, VCPU(0, 7)), 1, "not all of its time");
	expect_total(A1 SUM, 1, "line 2 is left out: earlier lines cover its run");
	expect_total(A1 A3 SUM, 5, "not all of its time");
	expect_total(LINE("summary", "a", 1000, 1000, VCPU(0, 1)) A1 A2 A3, 1, "line 3");
	expect_total(LINE("summary", "a", 1000, 1000, VCPU(0, 1)) A2, 1, "not all of its time");
	expect_total(A1 A3 LINE("summary", "a", 3002, 2003, VCPU(0, 5)), 5, NULL);
}

TEST(repeats_are_found_among_lines_in_any_order)
{
	char *text = xmalloc(2000 * 120), *end = text;
	bool seen[500] = { false };
	struct snapshot *total;
	uint64_t seed = 7, count = 0;

	for (int i = 0; i < 1000; i++) {
		int index = random_below(&seed, ARRAY_SIZE(seen));

		count += !seen[index];
		seen[index] = true;
		end += sprintf(end,
			       "{\"version\":1,\"run\":\"a\",\"elapsed_ns\":%d,\"interval_ns\":100,"
			       "\"vms\":[{\"exits\":1}]}\n",
			       100 * (index + 1));
	}
	total = total_of(text);
	assert_int_equal(total->exits, count);
	assert_int_equal(total->interval_ns, 100 * count);
	snapshot_unref(total);
	free(text);
}

TEST(damage_costs_only_its_own_line)
{
	expect_total(A1 "{\"version\":1,\"kind\":\"int", 1, "log: line 2 is left out: it is cut");
	expect_total(A1 "{\"version\":1,\"vms\":[{\"pid\":1},\n" A3, 5, "line 2");
	expect_total(A1 "{\"version\":1,\"vms\":[" A3 B1, 105, "line 2");
	expect_total(A1 "{\"version\":1,\"kind\":\"int" A3, 5, "line 2");
	expect_total("its\":3}]}]}\n" A2, 2, "line 1");
	expect_total(A1 "\nkvmtop: a warning\n" A2, 3, "line 3 is left out: it is not valid JSON");
}

TEST(wrong_values_are_never_coerced)
{
#define WITH(value) LINE("interval", "a", 9, 9, VCPU(0, value) "," VCPU(1, 5))
	expect_total(WITH("12x"), 5, "\"exits\"");
	expect_total(WITH(-1), 5, "\"exits\"");
	expect_total(WITH(1.5), 5, "\"exits\"");
	expect_total(WITH(null), 5, "\"exits\"");
	expect_total(WITH(99999999999999999999), 5, "\"exits\"");
	expect_total(WITH(1 2), 5, "part of line 1");
	expect_total(WITH(12.0), 17, NULL);
}

#define VMS(first)                                                                                 \
	"{\"version\":1,\"vms\":[" first                                                           \
	",{\"pid\":2,\"vcpus\":[" VCPU(0, 5) "]}],"                                                \
					     "\"interval_ns\":9}\n"

/* Only the good VM is left. */
static void expect_vm_left_out(const char *text, const char *note)
{
	struct snapshot *total = total_of(text);

	assert_int_equal(total->nr_vms, 1);
	snapshot_unref(total);
	expect_total(text, 5, note);
}

TEST(a_bad_vm_costs_no_other_and_never_reads_as_idle)
{
	expect_total(VMS("{\"pid\":1,\"vcpus\":null,\"exits\":2}"), 7, NULL);
	expect_total(VMS("{\"pid\":1,\"vcpus\":{},\"exits\":2}"), 7, "\"vcpus\"");
	expect_total(VMS("{\"pid\":1,\"vcpus\":[]}"), 5, NULL);
	expect_vm_left_out(VMS("null"), "\"vms\"");
	expect_vm_left_out(VMS("{\"pid\":1}"), "\"exits\"");
	expect_vm_left_out(VMS("{\"pid\":1,\"vcpus\":[{\"id\":0}]}"), "\"exits\"");
	expect_vm_left_out(VMS("{\"pid\":1,\"vcpus\":[" VCPU(0, -1) "]}"), "\"exits\"");
	expect_refusal("{\"version\":1,\"interval_ns\":1,\"vms\":null}", "\"vms\"");
}

TEST(what_was_stripped_from_a_line_is_not_zero)
{
	struct snapshot *total =
		total_of(VMS("{\"pid\":0,\"exits\":2,\"other_threads\":{\"pmu\":{\"cycles:G\":0}}},"
			     "{\"pid\":1,\"vcpus\":[{\"exits\":1,\"slow\":[]}]}"));

	assert_int_equal(total->vms[0].other_threads.count, 0);
	assert_int_equal(total->vms[0].vcpus[0].slow_seen, UNKNOWN);
	assert_int_equal(total->vms[1].vcpus[0].slow_seen, 0);
	snapshot_unref(total);
}

TEST(useless_logs_are_refused_with_the_cause)
{
	expect_refusal("", "is empty");
	expect_refusal("{\"version\":2,\"interval_ns\":\"new\"}", "version 2");
	expect_refusal("{\"name\":\"another program's\"}", "\"version\"");
	expect_refusal("{\"version\":1,\"vms\":[]}", "\"interval_ns\"");
	expect_refusal("{\"version\":1,\"interval_ns\":1}", "\"vms\"");
	expect_refusal("{\"version\":1,\"interval_ns\":1,\"vms\":[{\"pid\"", "cut short");
	expect_refusal("time,pid,name\n", "not a kvmtop log");
}

TEST(limits_are_stated)
{
	size_t size = 17 << 20;
	char *text = xcalloc(size + 1, 1);
	int start = sprintf(text, "{\"version\":1,\"notes\":");

	memset(text + start, '[', 1000);
	expect_refusal(text, "32 levels");
	memset(text + start, '1', size - start);
	expect_refusal(text, "16 MiB");
	free(text);
}

TEST(a_longer_interval_merges_within_one_run)
{
	static const uint64_t exits[] = { 3, 4, 100 }, lengths[] = { 1999, 1003, 1000 };
	struct recording *recording = open_text(A1 A2 A3 B1, 2000);
	struct snapshot *snapshot;

	for (size_t i = 0; i < ARRAY_SIZE(exits); i++) {
		snapshot = next(recording);
		assert_int_equal(snapshot->exits, exits[i]);
		assert_int_equal(snapshot->interval_ns, lengths[i]);
		snapshot_unref(snapshot);
	}
	assert_int_equal(recording_next(recording, &snapshot, &error), 0);
	recording_close(recording);

	/* Nor across a step back, as where rotated logs were joined newest first. */
	recording = open_text(A3 A1 A2, 2000);
	snapshot = next(recording);
	assert_int_equal(snapshot->exits, 4);
	snapshot_unref(snapshot);
	recording_close(recording);
}

/* Enough for the index to move to a temporary file. */
#define LONG_LOG 12000

static char *long_log(void)
{
	char *text = xmalloc(LONG_LOG * 80), *end = text;

	for (int i = 0; i < LONG_LOG; i++)
		end += sprintf(end, "{\"version\":1,\"interval_ns\":5,\"vms\":[{\"exits\":%d}]}\n",
			       i);
	return text;
}

TEST(seeking_goes_anywhere)
{
	static const size_t places[] = { 7000, 0, LONG_LOG - 1, 3, 6553, 6554, 10922, 10923 };
	char *text = long_log();
	struct recording *recording = open_text(text, 0);
	struct snapshot *snapshot;
	uint64_t length_ns;
	size_t count;

	require(recording);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		assert_int_equal(recording_seek(recording, places[i], &error), 0);
		snapshot = next(recording);
		assert_int_equal(snapshot->exits, places[i]);
		assert_int_equal(snapshot->elapsed_ns, 5 * (places[i] + 1));
		snapshot_unref(snapshot);
	}
	assert_int_equal(recording_measure(recording, &count, &length_ns, &error), 0);
	assert_int_equal(count, LONG_LOG);
	assert_int_equal(length_ns, 5 * LONG_LOG);
	assert_int_equal(recording_seek(recording, SIZE_MAX, &error), 0);
	assert_int_equal(recording_next(recording, &snapshot, &error), 0);
	recording_close(recording);
	free(text);
}

static bool stop_halfway(__attribute__((unused)) void *context, uint64_t done, uint64_t total)
{
	return done < total / 2;
}

TEST(a_long_read_can_be_given_up)
{
	const struct recording_config config = { .progress = stop_halfway };
	char *text = long_log();
	struct recording *recording;

	recording = recording_open_memory("log", text, strlen(text), &config, &error);
	require(recording);
	assert_null(recording_total(recording, &error));
	assert_contains(error.cause, "interrupted");
	recording_close(recording);
	free(text);
}

TEST(the_demo_has_several_named_guests_with_counters)
{
	const struct recording_config config = { 0 };
	struct recording *recording = recording_open_demo(&config, &error);
	struct snapshot *total;
	uint64_t length_ns;
	size_t count;

	require(recording);
	assert_int_equal(recording_measure(recording, &count, &length_ns, &error), 0);
	assert_in_range(count, 30, 60);
	total = recording_total(recording, &error);
	require(total);
	assert_int_equal(total->lost, 0);
	assert_int_equal(total->nr_notes, 0);
	assert_true(total->nr_vms >= 3);
	snapshot_for_each_vm(vm, total) {
		assert_non_null(vm->name);
		assert_true(vm->exits && vm->vcpus[0].counters.count);
	}
	snapshot_unref(total);
	recording_close(recording);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_written_is_read_back_equal),
		cmocka_unit_test(names_are_written_as_safe_text),
		cmocka_unit_test(missing_members_are_unknown_and_new_ones_ignored),
		cmocka_unit_test(no_run_counts_twice),
		cmocka_unit_test(time_that_is_left_out_with_a_repeat_is_told),
		cmocka_unit_test(repeats_are_found_among_lines_in_any_order),
		cmocka_unit_test(damage_costs_only_its_own_line),
		cmocka_unit_test(wrong_values_are_never_coerced),
		cmocka_unit_test(a_bad_vm_costs_no_other_and_never_reads_as_idle),
		cmocka_unit_test(what_was_stripped_from_a_line_is_not_zero),
		cmocka_unit_test(useless_logs_are_refused_with_the_cause),
		cmocka_unit_test(limits_are_stated),
		cmocka_unit_test(a_longer_interval_merges_within_one_run),
		cmocka_unit_test(seeking_goes_anywhere),
		cmocka_unit_test(a_long_read_can_be_given_up),
		cmocka_unit_test(the_demo_has_several_named_guests_with_counters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
