// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The walk over a ring page, held against libtraceevent's on seeded synthetic pages. */

#include <event-parse.h>
#include <kbuffer.h>

#include "base/alloc.h"
#include "source/tracefs/page.h"
#include "tests/unit/unit.h"

#define PAGE_BYTES 65536

static uint32_t entry_header(uint32_t type, uint32_t delta)
{
	return tep_is_bigendian() ? type << ENTRY_TIME_BITS | delta : delta << 5 | type;
}

/* Entries of every type, and a commit word of @long_size that says events were missed. */
static void fill_page(uint32_t *page, size_t long_size, uint64_t *seed)
{
	uint32_t *first = page + 2 + long_size / 4, *at = first;
	uint32_t *end = first + random_below(seed, PAGE_BYTES / 4 - 100);

	page[0] = page[1] = 12345;
	while (at < end) {
		uint32_t type = random_below(seed, 32), words = type;

		*at++ = entry_header(type, 1 + random_below(seed, (1u << ENTRY_TIME_BITS) - 1));
		if (type == ENTRY_LONG || type == ENTRY_PADDING) {
			words = 2 + random_below(seed, 60);
			*at = 4 * words;
		} else if (type >= ENTRY_TIME_EXTEND) {
			words = 1;
			*at = random_below(seed, 1u << 20);
		}
		at += words;
	}
	/* libtraceevent takes a page that ends in anything but a record for one more. */
	*at = entry_header(2, 5);
	page[tep_is_bigendian() ? 1 + long_size / 4 : 2] =
		4 * (at + 3 - first) | PAGE_COMMIT_MISSED;
}

TEST(records_and_times_are_those_of_libtraceevent)
{
	for (uint64_t round = 1; round <= 100; round++) {
		size_t long_size = round % 2 ? 8 : 4;
		struct kbuffer *oracle = kbuffer_alloc(
			long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
			tep_is_bigendian() ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
		uint32_t *page = xcalloc(1, PAGE_BYTES);
		struct page_cursor cursor = { 0 };
		unsigned long long time_ns;
		uint64_t seed = round;
		bool missed = false;

		fill_page(page, long_size, &seed);
		kbuffer_load_subbuffer(oracle, page);
		assert_true(page_open(&cursor, (uint8_t *)page, PAGE_BYTES, long_size, &missed));
		assert_true(missed);
		for (void *record = kbuffer_read_event(oracle, &time_ns); record;
		     record = kbuffer_next_event(oracle, &time_ns)) {
			require(cursor.record == record);
			assert_int_equal(cursor.size, kbuffer_event_size(oracle));
			assert_int_equal(cursor.time_ns, time_ns);
			page_next(&cursor);
		}
		assert_null(cursor.record);
		kbuffer_free(oracle);
		free(page);
	}
}

TEST(a_record_never_reaches_past_its_page)
{
	uint32_t page[8] = { [2] = 16, [3] = entry_header(ENTRY_LONG, 1), [4] = 4000 };
	struct page_cursor cursor = { 0 };
	bool missed;

	assert_true(page_open(&cursor, (uint8_t *)page, sizeof(page), 4, &missed));
	assert_null(cursor.record);
	assert_false(page_open(&cursor, (uint8_t *)page, 24, 4, &missed));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_and_times_are_those_of_libtraceevent),
		cmocka_unit_test(a_record_never_reaches_past_its_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
