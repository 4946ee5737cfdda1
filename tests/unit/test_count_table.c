// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The table of top keys: what it names under a flood, and that totals stay exact. */

#include "model/reason_names.h"
#include "toy_arch.h"

#define HOT 0xfee00000

static struct count_table table;

static void count(uint32_t reason, uint64_t address, uint64_t times)
{
	const struct exit exit = {
		.key = { .reason = reason, .kind = 1, .value = address },
		.esr = UNKNOWN,
		.uncounted = true,
	};

	while (times--)
		count_table_count(&table, &exit, 1000, false);
}

static struct vcpu pack(void)
{
	struct vcpu vcpu = { 0 };

	count_table_pack(&table, &toy_names, KNOWS_VMM | KNOWS_WAIT, NULL, vcpu.rows);
	return vcpu;
}

/* The members add up to their group, and there are no more of them than a group keeps. */
static void check_whole(const struct packed_rows *rows, uint64_t exits, size_t most)
{
	struct stats members = STATS_EMPTY;
	size_t nr_members = 0;

	packed_rows_for_each(cursor, rows) {
		if (!cursor.row.cause)
			continue;
		stats_add(&members, &cursor.row.stats);
		nr_members++;
	}
	assert_int_equal(packed_rows_exits(rows), exits);
	assert_int_equal(members.exits, exits);
	assert_in_range(nr_members, 1, most + 1);
}

TEST(a_key_after_a_flood_is_named)
{
	struct vcpu vcpu;

	for (uint64_t i = 0; i < 3000; i++)
		count(TOY_MMIO, i, 1);
	count(TOY_MMIO, HOT, 2000);
	vcpu = pack();
	assert_int_equal(stats_of(&vcpu, "MMIO", "0xfee00000").exits, 2000);
	assert_int_equal(stats_of(&vcpu, "MMIO", NULL).total_ns, 5000 * 1000);
	check_whole(vcpu.rows[DIM_CAUSE], 5000, CAUSES_MAX);
	vcpu_release(&vcpu);
}

TEST(a_late_key_within_a_flood_beats_strong_old_ones)
{
	struct vcpu vcpu;

	for (uint64_t i = 0; i < CAUSES_MAX; i++)
		count(TOY_MMIO, i, 100);
	for (uint64_t i = 0; i < 40000; i++)
		count(TOY_MMIO, i % 20 ? 0x10000 + i : HOT, 1);
	assert_true(table.nr_entries <= CAUSES_MAX + 2);
	vcpu = pack();
	assert_in_range(stats_of(&vcpu, "MMIO", "0xfee00000").exits, 1900, 2000);
	check_whole(vcpu.rows[DIM_CAUSE], CAUSES_MAX * 100 + 40000, CAUSES_MAX);
	vcpu_release(&vcpu);
}

/* In no single interval does the late key have as many exits as an old one has in the total. */
TEST(a_late_key_keeps_its_rank_in_totals)
{
	struct vcpu total = { 0 };
	uint64_t exits = 0;

	for (uint64_t interval = 0; interval < 21; interval++) {
		struct vcpu vcpu;

		for (uint64_t i = 0; i < CAUSES_MAX + 100; i++)
			count(TOY_MMIO, interval << 16 | i, interval ? 1 : 300);
		count(TOY_MMIO, HOT, interval % 2 ? 100 : 0);
		vcpu = pack();
		exits += packed_rows_exits(vcpu.rows[DIM_CAUSE]);
		vcpu_add_numbers(&total, &vcpu);
		vcpu_release(&vcpu);
	}
	assert_in_range(stats_of(&total, "MMIO", "0xfee00000").exits, 950, 1000);
	check_whole(total.rows[DIM_CAUSE], exits, CAUSES_MAX);
	vcpu_release(&total);
}

TEST(a_flood_takes_no_rows_of_another_reason)
{
	struct vcpu vcpu;

	count(TOY_CALL, 7, 1);
	for (uint64_t i = 0; i < 5000; i++)
		count(TOY_MMIO, i, 2);
	vcpu = pack();
	assert_int_equal(stats_of(&vcpu, "CALL", "0x7").exits, 1);
	vcpu_release(&vcpu);
}

TEST(halts_part_no_rows_and_keys_stay_reachable)
{
	struct exit exit = { .key = { .reason = TOY_MMIO, .kind = 1, .value = HOT },
			     .uncounted = true };
	const struct count_row named = { .cause = "MMIO write 0x9000018 (UART)",
					 .key = KEY_OF_TEXT };
	struct row_cursor cursor;
	struct vcpu vcpu;

	count_table_count(&table, &exit, 10, false);
	exit.key.flags = KEY_HALT;
	count_table_count(&table, &exit, 500, false);
	vcpu = pack();
	cursor = packed_rows_begin(vcpu.rows[DIM_CAUSE]);
	require(row_cursor_next(&cursor) && row_cursor_next(&cursor));
	assert_int_equal(cursor.row.stats.exits, 2);
	assert_int_equal(cursor.row.stats.halt_ns, 500);
	assert_int_equal(cursor.row.key.kind, 1);
	assert_int_equal(count_row_number(&cursor.row), HOT);
	assert_false(row_cursor_next(&cursor));
	assert_int_equal(count_row_number(&named), 0x9000018);
	vcpu_release(&vcpu);
}

TEST(waiting_is_summed_or_unknown)
{
	struct exit exit = { .key.reason = TOY_CALL, .wait_ns = 30 };
	struct vcpu vcpu;

	count_table_count(&table, &exit, 100, false);
	count_table_count(&table, &exit, UNKNOWN, false);
	exit.key.flags = KEY_HALT;
	count_table_count(&table, &exit, 1000, false);
	exit.key = (struct key){ .reason = TOY_IRQ };
	count_table_count(&table, &exit, 100, false);
	exit.wait_ns = UNKNOWN;
	count_table_count(&table, &exit, 100, false);
	exit.wait_ns = 1;
	count_table_count(&table, &exit, 100, false);
	vcpu = pack();
	assert_int_equal(stats_of(&vcpu, "CALL", NULL).wait_ns, 60);
	assert_int_equal(stats_of(&vcpu, "CALL", NULL).halt_wait_ns, 30);
	assert_int_equal(stats_of(&vcpu, "IRQ", NULL).wait_ns, UNKNOWN);
	vcpu_release(&vcpu);
}

TEST(pcs_are_a_table_of_their_own)
{
	const struct stats one = { .exits = 1 };
	bool found = false;
	struct vcpu vcpu;

	count(TOY_MMIO, HOT, 1);
	for (uint64_t i = 0; i < 10000; i++) {
		struct key key = { .reason = TOY_IRQ,
				   .kind = KIND_PC,
				   .value = i % 10 ? i : 0xabc0000 };

		count_table_add_in(&table, DIM_PC, key, &one);
	}
	vcpu = pack();
	check_whole(vcpu.rows[DIM_CAUSE], 1, 1);
	check_whole(vcpu.rows[DIM_PC], 10000, dimensions[DIM_PC].interval_rows);
	packed_rows_for_each(cursor, vcpu.rows[DIM_PC])
		found |= count_row_number(&cursor.row) == 0xabc0000 &&
			 cursor.row.stats.exits == 1000;
	assert_true(found);
	vcpu_release(&vcpu);
}

static struct vcpu interval_of_pcs(uint64_t interval)
{
	const struct stats one = { .exits = 1 };

	for (uint64_t i = 0; i < 30; i++) {
		struct key key = { .reason = TOY_IRQ,
				   .kind = KIND_PC,
				   .value = interval >= 100 && i < 5 ? HOT : interval << 8 | i };

		count_table_add_in(&table, DIM_PC, key, &one);
	}
	return pack();
}

TEST(a_total_keeps_few_pcs_and_a_late_one_among_them)
{
	for (int defers = 0; defers < 2; defers++) {
		struct vcpu total = { 0 };
		uint64_t hot = 0;

		for (uint64_t interval = 0; interval < 200; interval++) {
			struct vcpu vcpu = interval_of_pcs(interval);

			(defers ? vcpu_defer_numbers : vcpu_add_numbers)(&total, &vcpu);
			vcpu_release(&vcpu);
		}
		vcpu_settle(&total);
		check_whole(total.rows[DIM_PC], 6000, dimensions[DIM_PC].total_rows);
		packed_rows_for_each(cursor, total.rows[DIM_PC])
			hot += count_row_number(&cursor.row) == HOT ? cursor.row.stats.exits : 0;
		assert_int_equal(hot, 500);
		vcpu_release(&total);
	}
}

/* The table by name is a second way to the same sum. */
TEST(a_deferred_sum_is_that_of_its_parts)
{
	struct count_table by_name = { 0 };
	struct packed_rows *expected;
	struct vcpu total = { 0 };
	struct row_cursor got;

	for (uint64_t interval = 0; interval < 3 * CHAIN_MAX + 2; interval++) {
		struct vcpu vcpu;

		for (uint64_t i = 0; i <= interval % 7; i++) {
			struct exit exit = { .key = { .reason = i % 3 ? TOY_MMIO : TOY_CALL,
						      .kind = 1,
						      .value = interval * i % 11 },
					     .uncounted = true };

			count_table_count(&table, &exit,
					  i == 2 ? UNKNOWN : interval * interval << i, false);
		}
		vcpu = pack();
		count_table_add_rows(&by_name, vcpu.rows[DIM_CAUSE]);
		vcpu_defer_numbers(&total, &vcpu);
		vcpu_release(&vcpu);
	}
	expected = count_table_take(&by_name, DIM_CAUSE);
	assert_int_equal(packed_rows_exits(total.rows[DIM_CAUSE]), packed_rows_exits(expected));
	vcpu_settle(&total);
	got = packed_rows_begin(total.rows[DIM_CAUSE]);
	packed_rows_for_each(cursor, expected) {
		require(row_cursor_next(&got));
		assert_string_equal(got.row.reason, cursor.row.reason);
		assert_string_equal(got.row.cause ? got.row.cause : "",
				    cursor.row.cause ? cursor.row.cause : "");
		assert_memory_equal(&got.row.stats, &cursor.row.stats, sizeof(struct stats));
		assert_int_equal(got.row.hist.size, cursor.row.hist.size);
		assert_memory_equal(got.row.hist.bytes, cursor.row.hist.bytes, got.row.hist.size);
	}
	assert_false(row_cursor_next(&got));
	packed_rows_unref(expected);
	vcpu_release(&total);
}

TEST(a_cause_that_loses_its_row_keeps_its_pc)
{
	struct exit exit = { .key = { .reason = TOY_MMIO, .kind = 1 }, .uncounted = true };
	uint64_t by_pc[2] = { 0 };
	struct vcpu vcpu;

	for (; exit.key.value < 3 * CAUSES_MAX; exit.key.value++) {
		exit.pc = exit.key.value < 100;
		count_table_count(&table, &exit, 1000, true);
	}
	vcpu = pack();
	packed_rows_for_each(cursor, vcpu.rows[DIM_PC]) {
		if (cursor.row.cause)
			by_pc[!strcmp(cursor.row.cause, "0x1")] += cursor.row.stats.exits;
	}
	assert_int_equal(by_pc[1], 100);
	assert_int_equal(by_pc[0], 3 * CAUSES_MAX - 100);
	vcpu_release(&vcpu);
}

/* A PC is kept as a number when it is counted, and as text when it comes from a log. */
TEST(pcs_sum_in_the_order_of_their_names)
{
	static const uint64_t pcs[] = { 0xf, 0x100, 0, 0xffff800008001000, 0x10, 0x1, 0x9000 };
	struct count_row row = { .reason = "IRQ", .stats = STATS_EMPTY, .key = KEY_OF_TEXT };
	struct vcpu total = { 0 }, logged = { 0 };
	char text[256] = "";

	for (size_t part = 0; part < 2; part++) {
		struct vcpu vcpu;

		for (size_t i = 2 * part; i < 2 * part + 5; i++) {
			struct key key = { .reason = TOY_IRQ, .kind = KIND_PC, .value = pcs[i] };

			count_table_add_exits(&table, DIM_PC, key, 1);
		}
		vcpu = pack();
		vcpu_defer_numbers(&total, &vcpu);
		vcpu_release(&vcpu);
	}
	row.stats.exits = 20;
	count_table_add_row(&table, &row);
	row.stats.exits = 10;
	for (size_t i = 0; i < 2; i++) {
		row.cause = i ? "0x10" : "0x2";
		count_table_add_row(&table, &row);
	}
	logged.rows[DIM_PC] = count_table_take(&table, DIM_PC);
	vcpu_add_numbers(&total, &logged);
	packed_rows_for_each(cursor, total.rows[DIM_PC])
		sprintf(text + strlen(text), "%s=%" PRIu64 " ",
			cursor.row.cause ? cursor.row.cause : "all", cursor.row.stats.exits);
	assert_string_equal(text, "all=30 0x0=2 0x1=1 0x10=12 0x100=1 0x2=10 0x9000=1 0xf=1 "
				  "0xffff800008001000=2 ");
	vcpu_release(&logged);
	vcpu_release(&total);
}

TEST(a_histogram_has_every_duration_however_many)
{
	const struct exit exit = { .key.reason = TOY_CALL };

	for (uint64_t durations = 1; durations < 40; durations++) {
		uint64_t expected[HIST_BUCKETS] = { 0 }, got[HIST_BUCKETS] = { 0 }, times;
		struct row_cursor cursor;
		unsigned int bucket;
		struct vcpu vcpu;

		for (uint64_t i = 0; i < durations; i++) {
			uint64_t ns = UINT64_C(5) << i * 7 % 13 * 3;

			count_table_count(&table, &exit, ns, false);
			expected[hist_bucket(ns)]++;
		}
		vcpu = pack();
		cursor = packed_rows_begin(vcpu.rows[DIM_CAUSE]);
		require(row_cursor_next(&cursor));
		while (hist_next(&cursor.row.hist, &bucket, &times))
			got[bucket] = times;
		assert_memory_equal(got, expected, sizeof(got));
		vcpu_release(&vcpu);
	}
}

/* The toy names a cause by its value alone. */
TEST(keys_of_one_name_share_a_row)
{
	struct exit exit = { .key = { .reason = TOY_MMIO, .value = HOT }, .uncounted = true };
	struct vcpu vcpu;

	for (exit.key.kind = 1; exit.key.kind <= 2; exit.key.kind++)
		count_table_count(&table, &exit, 100 * exit.key.kind, false);
	vcpu = pack();
	assert_int_equal(stats_of(&vcpu, "MMIO", "0xfee00000").total_ns, 300);
	check_whole(vcpu.rows[DIM_CAUSE], 2, 0);
	vcpu_release(&vcpu);
}

TEST(more_reasons_than_the_shared_names_hold_keep_theirs)
{
	struct count_row row = { .stats.exits = 1, .key = KEY_OF_TEXT };
	struct row_packer packer;
	struct packed_rows *rows;
	char name[16];
	int count = 0;

	row_packer_begin(&packer);
	for (int i = 0; i < 2 * REASON_NAMES_MAX; i++) {
		snprintf(name, sizeof(name), "R%05d", i);
		row.reason = name;
		row_packer_add(&packer, &row);
	}
	rows = row_packer_finish(&packer);
	packed_rows_for_each(cursor, rows) {
		snprintf(name, sizeof(name), "R%05d", count++);
		assert_string_equal(cursor.row.reason, name);
	}
	assert_int_equal(count, 2 * REASON_NAMES_MAX);
	packed_rows_unref(rows);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_key_after_a_flood_is_named),
		cmocka_unit_test(a_late_key_within_a_flood_beats_strong_old_ones),
		cmocka_unit_test(a_late_key_keeps_its_rank_in_totals),
		cmocka_unit_test(a_flood_takes_no_rows_of_another_reason),
		cmocka_unit_test(halts_part_no_rows_and_keys_stay_reachable),
		cmocka_unit_test(waiting_is_summed_or_unknown),
		cmocka_unit_test(pcs_are_a_table_of_their_own),
		cmocka_unit_test(a_total_keeps_few_pcs_and_a_late_one_among_them),
		cmocka_unit_test(a_deferred_sum_is_that_of_its_parts),
		cmocka_unit_test(a_cause_that_loses_its_row_keeps_its_pc),
		cmocka_unit_test(pcs_sum_in_the_order_of_their_names),
		cmocka_unit_test(a_histogram_has_every_duration_however_many),
		cmocka_unit_test(keys_of_one_name_share_a_row),
		cmocka_unit_test(more_reasons_than_the_shared_names_hold_keep_theirs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
