// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <zlib.h>

#include "base/alloc.h"
#include "base/little_endian.h"
#include "format/codec.h"
#include "format/json_writer.h"
#include "format/member.h"
#include "replay/recording.h"
#include "tests/unit/snapshots.h"
#include "tests/unit/unit.h"

static char *as_json(const struct snapshot *snapshot)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	require(stream);
	json_write(stream, snapshot, NULL);
	fclose(stream);
	return text;
}

/* Drops @copy. */
static void assert_same(const struct snapshot *snapshot, struct snapshot *copy)
{
	char *wanted = as_json(snapshot), *got;

	require(copy);
	got = as_json(copy);
	assert_string_equal(got, wanted);
	free(wanted);
	free(got);
	snapshot_unref(copy);
}

static void fill_rows(struct vcpu *vcpu, enum dimension_id id, uint64_t *seed)
{
	struct count_table table = { 0 };
	uint8_t buffer[HIST_PACKED_MAX];

	for (int i = 0; i < 6; i++) {
		struct count_row row = { .reason = i < 3 ? "first" : "second",
					 .cause = (const char *[]){ NULL, "a", "b" }[i % 3],
					 .esr = id == DIM_CAUSE ? *seed : UNKNOWN,
					 .stats = STATS_EMPTY,
					 .key = KEY_OF_TEXT };
		struct hist hist = { 0 };

		for_each_kept_metric(metric) {
			if (dimensions[id].metrics & METRIC_BIT(metric->id))
				*metric_place(metric, &row.stats) =
					1 + random_below(seed, 1u << random_below(seed, 32));
		}
		row.stats.halt_ns = min_u64(row.stats.halt_ns, row.stats.total_ns);
		for (int j = 0; row.stats.timed && j < 20; j++)
			hist_add(&hist, random_below(seed, HIST_BUCKETS), random_below(seed, 64));
		row.hist = hist_pack(&hist, buffer);
		count_table_add_row(&table, &row);
		hist_release(&hist);
	}
	vcpu->rows[id] = count_table_take(&table, id);
}

/* Gives every member of the tables a value of its own, so a new row is tested without ado. */
static void fill(const struct member *table, void *owner, uint64_t *seed)
{
	for_each_member(member, table) {
		uint64_t number = 2 + random_below(seed, 1u << 19);
		char text[16];

		snprintf(text, sizeof(text), "t%u", (unsigned int)number);
		if (member->type <= MEMBER_TIME) {
			member_set_number(member, owner,
					  number * (member->size == 8 ? NS_PER_MS : 1));
		} else if (member->type < MEMBER_WORD) {
			member_set_text(member, owner, text);
		} else if (member->type == MEMBER_OBJECT) {
			fill(member->members, owner, seed);
		} else if (member->type == MEMBER_ROWS) {
			for_each_dimension(id)
				fill_rows(owner, id, seed);
		} else if (member->type == MEMBER_NOTES) {
			snapshot_add_note(owner, "code", text);
			snapshot_add_note(owner, NULL, "an old note");
		} else if (member->type == MEMBER_COUNTER_KEYS) {
			snapshot_add_counter_key(owner, text);
		}
		for (int i = 0; member->members && member->item_size && i < 2; i++) {
			union item_room room;
			void *item = member_begin_item(member, owner, &room);

			fill(member->members, item, seed);
			member_end_item(member, owner, item);
		}
	}
}

static struct snapshot *full_snapshot(uint64_t seed)
{
	struct snapshot *snapshot = make_snapshot(MODE_VHE);

	snapshot->is_summary = true;
	fill(snapshot_members, snapshot, &seed);
	return finished(snapshot);
}

TEST(every_member_survives_the_codec_and_the_log)
{
	for (uint64_t seed = 1; seed <= 20; seed++) {
		struct snapshot *snapshot = full_snapshot(seed), *copy;
		char *line = as_json(snapshot);
		struct recording *recording;
		struct block block = { 0 };
		struct error error;

		assert_null(strstr(line, "[]"));
		codec_encode(&block, snapshot, seed % 2);
		assert_same(snapshot, codec_decode(block.data, block.size));

		recording = recording_open_memory("line", line, strlen(line),
						  &(struct recording_config){ 0 }, &error);
		require(recording);
		assert_int_equal(recording_next(recording, &copy, &error), 1);
		assert_same(snapshot, copy);
		recording_close(recording);
		snapshot_unref(snapshot);
		free(block.data);
		free(line);
	}
}

TEST(real_intervals_survive)
{
	struct error error;
	struct recording *demo = recording_open_demo(&(struct recording_config){ 0 }, &error);
	struct block block = { 0 };
	struct snapshot *snapshot;
	int count = 0;

	require(demo);
	for (; recording_next(demo, &snapshot, &error) > 0; count++) {
		codec_encode(&block, snapshot, false);
		assert_same(snapshot, codec_decode(block.data, block.size));
		snapshot_unref(snapshot);
	}
	assert_true(count >= 10);
	recording_close(demo);
	free(block.data);
}

TEST(any_changed_or_missing_byte_is_noticed)
{
	struct snapshot *snapshot = full_snapshot(1);
	struct block block = { 0 };

	codec_encode(&block, snapshot, true);
	for (size_t at = 0; at < block.size; at++) {
		block.data[at] ^= 1 << at % 8;
		assert_null(codec_decode(block.data, block.size));
		block.data[at] ^= 1 << at % 8;
		assert_null(codec_decode(block.data, at));
	}
	snapshot_unref(snapshot);
	free(block.data);
}

static struct snapshot *decode_changed(struct block *block, const char *old, const char *new,
				       size_t size)
{
	uint8_t *place = memmem(block->data, block->size, old, size);

	require(place);
	memcpy(place, new, size);
	put_le(block->data + block->size - 4, crc32_z(0, block->data, block->size - 4), 4);
	return codec_decode(block->data, block->size);
}

TEST(what_another_release_adds_is_passed_by_and_what_it_lacks_is_unknown)
{
	struct snapshot *snapshot = full_snapshot(1), *copy;
	struct block block = { 0 };
	struct row_cursor cursor;

	codec_encode(&block, snapshot, false);
	snapshot_unref(decode_changed(&block, "lost", "lest", 5));
	snapshot_unref(decode_changed(&block, "slow", "snow", 5));
	snapshot_unref(decode_changed(&block, "code\0\1", "node\0\1", 6));
	copy = decode_changed(&block, (char[]){ METRIC_HALT_WAIT, 2 }, (char[]){ 60, 2 }, 2);
	require(copy);
	assert_int_equal(copy->lost, UNKNOWN);
	assert_int_equal(copy->exits, snapshot->exits);
	assert_int_equal(copy->vms[1].vcpus[1].tid, snapshot->vms[1].vcpus[1].tid);
	assert_int_equal(copy->vms[1].vcpus[1].lists.nr_slow, 0);
	assert_null(copy->vms[1].vcpus[1].rows[DIM_PC]);
	cursor = packed_rows_begin(copy->vms[1].vcpus[1].rows[DIM_CAUSE]);
	assert_true(row_cursor_next(&cursor));
	assert_int_equal(cursor.row.stats.halt_wait_ns, UNKNOWN);
	assert_int_not_equal(cursor.row.stats.wait_ns, UNKNOWN);

	assert_null(decode_changed(&block, (char[]){ CODEC_VERSION }, (char[]){ 2 }, 1));
	snapshot_unref(copy);
	snapshot_unref(snapshot);
	free(block.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_member_survives_the_codec_and_the_log),
		cmocka_unit_test(real_intervals_survive),
		cmocka_unit_test(any_changed_or_missing_byte_is_noticed),
		cmocka_unit_test(
			what_another_release_adds_is_passed_by_and_what_it_lacks_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
