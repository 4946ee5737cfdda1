// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <locale.h>
#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/hist.h"
#include "base/text.h"
#include "base/units.h"
#include "tests/unit/unit.h"

TEST(counts_fit_six_cells)
{
	char text[UNITS_MAX];

	assert_string_equal(units_count(text, 0), "0");
	assert_string_equal(units_count(text, 0.01), "<0.1");
	assert_string_equal(units_count(text, 0.3), "0.3");
	assert_string_equal(units_count(text, 774), "774");
	assert_string_equal(units_count(text, 999.7), "1.0k");
	assert_string_equal(units_count(text, 151000), "151.0k");
	assert_string_equal(units_count(text, 999960), "1.0M");
	assert_string_equal(units_count(text, 8589934592.0), "8.6G");
	assert_string_equal(units_count(text, NAN), "-");
	assert_string_equal(units_count(text, (double)UNKNOWN), "-");
	for (int step = 0; step < 4000; step++)
		assert_in_range(strlen(units_count(text, pow(1.011, step))), 1, 6);
}

TEST(durations_fit_six_cells)
{
	char text[UNITS_MAX];

	assert_string_equal(units_duration(text, 812), "812ns");
	assert_string_equal(units_duration(text, 2100), "2.10us");
	assert_string_equal(units_duration(text, 41000), "41.0us");
	assert_string_equal(units_duration(text, 999700), "1.00ms");
	assert_string_equal(units_duration(text, 12300 * NS_PER_MS), "12.3s");
	assert_string_equal(units_duration(text, 320 * NS_PER_SEC), "5m20s");
	assert_string_equal(units_duration(text, 7260 * NS_PER_SEC), "2h01m");
	assert_string_equal(units_duration(text, UNKNOWN), "-");
	for (int step = 0; step < 3900; step++)
		assert_in_range(strlen(units_duration(text, pow(1.011, step))), 2, 6);
}

TEST(durations_parse_whole_or_not_at_all)
{
	static const char *const wrong[] = { "",
					     ".",
					     "nan",
					     "inf",
					     "-1",
					     "1x",
					     "1e3",
					     " 1",
					     "1 ",
					     "ms",
					     "99999999999999999999",
					     "18446744074s" };
	uint64_t ns;

	assert_true(units_parse_duration("0.5", NS_PER_SEC, &ns));
	assert_int_equal(ns, 500 * NS_PER_MS);
	assert_true(units_parse_duration("0,07", NS_PER_SEC, &ns));
	assert_int_equal(ns, 70 * NS_PER_MS);
	assert_true(units_parse_duration("250us", NS_PER_SEC, &ns));
	assert_int_equal(ns, 250000);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(units_parse_duration(wrong[i], NS_PER_SEC, &ns));
	assert_true(units_parse_u64("12", 12, &ns));
	assert_false(units_parse_u64("13", 12, &ns));
	assert_false(units_parse_u64("12x", 100, &ns));
}

TEST(controls_and_bad_bytes_become_placeholders)
{
	char text[64];

	assert_string_equal(text_clean(text, sizeof(text), "a\033[2J\xc2\x9b\n\xff%s%n"),
			    "a?[2J???%s%n");
	/* Too long a form, a surrogate, a right-to-left override, a cut character. */
	assert_string_equal(
		text_clean(
			text, sizeof(text),
			"\xc0\xaf|\xed\xa0\x80|\xe2\x80\xae|\xe4\xbb"), // NOLINT(misc-misleading-bidirectional)
		"??|???|?|??");
	assert_string_equal(text_clean(text, 5, "仮想"), "仮");
}

TEST(text_is_cut_by_cells)
{
	char text[64];

	require(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_int_equal(text_width("仮想マシン-é"), 12);
	assert_int_equal(text_fit(text, sizeof(text), "仮想マシン-é", 7), 6);
	assert_string_equal(text, "仮想マ");
	assert_int_equal(text_fit(text, sizeof(text), "abc", -3), 0);
	setlocale(LC_CTYPE, "C");
	assert_int_equal(text_fit(text, sizeof(text), "仮想-é", 7), 4);
	assert_string_equal(text, "?\?-?");
}

TEST(buckets_cover_all_values_in_order)
{
	for (unsigned int bucket = 1; bucket < HIST_BUCKETS; bucket++) {
		assert_int_equal(hist_bucket(hist_bucket_low(bucket)), bucket);
		assert_int_equal(hist_bucket(hist_bucket_low(bucket) - 1), bucket - 1);
	}
	assert_int_equal(hist_bucket(UINT64_MAX), HIST_BUCKETS - 1);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(percentiles_are_within_an_eighth)
{
	for (uint64_t round = 1; round <= 300; round++) {
		uint64_t seed = round, values[200];
		size_t count = 1 + random_below(&seed, ARRAY_SIZE(values));
		struct hist hist = { 0 }, copy = { 0 };
		uint8_t buffer[HIST_PACKED_MAX];

		assert_int_equal(hist_quantile(&hist, 0.5), UNKNOWN);
		for (size_t i = 0; i < count; i++) {
			values[i] = random_below(&seed, UINT64_C(2) << random_below(&seed, 45));
			hist_add(&hist, hist_bucket(values[i]), 1);
		}
		hist_add_packed(&copy, hist_pack(&hist, buffer));
		qsort(values, count, sizeof(*values), by_value);
		for (int percent = 1; percent <= 100; percent++) {
			double q = percent / 100.0;
			uint64_t truth = values[(size_t)ceil(q * count) - 1];

			assert_in_range(hist_quantile(&copy, q), truth - truth / 8,
					truth + truth / 8);
		}
		hist_release(&hist);
		hist_release(&copy);
	}
}

TEST(an_array_grows_again_after_shrinking)
{
	size_t count = 0;
	int *array = NULL;

	for (int i = 0; i < 100; i++)
		*ARRAY_APPEND(array, count) = i;
	count = 5;
	array = xshrink(array, count, sizeof(*array));
	for (int i = 5; i < 40; i++)
		*ARRAY_APPEND(array, count) = i;
	for (int i = 0; i < 40; i++)
		assert_int_equal(array[i], i);
	free(array);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_fit_six_cells),
		cmocka_unit_test(durations_fit_six_cells),
		cmocka_unit_test(durations_parse_whole_or_not_at_all),
		cmocka_unit_test(controls_and_bad_bytes_become_placeholders),
		cmocka_unit_test(text_is_cut_by_cells),
		cmocka_unit_test(buckets_cover_all_values_in_order),
		cmocka_unit_test(percentiles_are_within_an_eighth),
		cmocka_unit_test(an_array_grows_again_after_shrinking),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
