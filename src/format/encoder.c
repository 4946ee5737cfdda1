// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/little_endian.h"
#include "format/codec_wire.h"

/* Names repeat from one interval to the next and numbers do not, so apart they compress better. */
struct encoder {
	struct block names, numbers;
	bool with_keys;
};

uint8_t *block_reserve(struct block *block, size_t more)
{
	if (!block->data || block->size + more > block->capacity) {
		block->capacity = max_u64(block->size + more, 2 * block->capacity);
		block->data = xreallocarray(block->data, block->capacity, 1);
	}
	return block->data + block->size;
}

static void put_bytes(struct block *out, const void *bytes, size_t size)
{
	if (size)
		memcpy(block_reserve(out, size), bytes, size);
	out->size += size;
}

static void put_byte(struct block *out, uint8_t byte)
{
	put_bytes(out, &byte, 1);
}

static void put_varint(struct block *out, uint64_t value)
{
	const uint8_t *end = varint_put(block_reserve(out, VARINT_MAX), value);

	out->size = end - out->data;
}

static void put_name(struct encoder *out, uint8_t before, const char *name)
{
	put_byte(&out->names, before);
	if (name)
		put_bytes(&out->names, name, strlen(name) + 1);
}

static void put_text(struct encoder *out, const char *text)
{
	put_name(out, text != NULL, text);
}

static void put_dimension_layout(struct encoder *out, const struct dimension *dimension)
{
	put_name(out, WIRE_ROWS, dimension->json);
	for_each_kept_metric(metric) {
		if (!(dimension->metrics & METRIC_BIT(metric->id)))
			continue;
		put_byte(&out->names, metric->id);
		put_byte(&out->names, wire_metric_flags(metric));
	}
	put_byte(&out->names, 0);
}

static void put_layout(struct encoder *out, const struct member *table)
{
	for_each_member(member, table) {
		if (member->type == MEMBER_ROWS) {
			for_each_dimension(id)
				put_dimension_layout(out, &dimensions[id]);
		} else if (!(member->flags & MEMBER_DERIVED)) {
			put_name(out,
				 wire_type_of(member) |
					 (member->flags & MEMBER_ALIKE ? WIRE_ALIKE : 0),
				 member->name);
			if (member->members)
				put_layout(out, member->members);
		}
	}
	put_byte(&out->names, WIRE_END);
}

static void put_hist(struct block *out, struct packed_hist hist, uint8_t next)
{
	unsigned int bucket;
	uint64_t count;

	while (hist_next(&hist, &bucket, &count)) {
		uint8_t gap = bucket - next;

		if (!count)
			continue;
		put_byte(out, min_u64(gap, WIRE_GAP_MAX) << WIRE_COUNT_BITS |
				      min_u64(count, WIRE_COUNT_MAX));
		if (gap >= WIRE_GAP_MAX)
			put_byte(out, gap);
		if (count >= WIRE_COUNT_MAX)
			put_varint(out, count - WIRE_COUNT_MAX);
		next = bucket + 1;
	}
	put_byte(out, 0);
}

static void put_stats(struct block *out, const struct count_row *row, uint64_t set)
{
	struct stats known = STATS_EMPTY;

	for_each_kept_metric(metric) {
		const uint64_t *value = metric_place(metric, &row->stats);

		if (!(set & METRIC_BIT(metric->id)) || (metric->of_durations && !known.timed))
			continue;
		put_varint(out, wire_swap(metric->id, &known, *value) + 1);
		if (metric->merge == MERGE_WIDE_SUM)
			put_varint(out, value[1] + 1);
		*metric_place(metric, &known) = *value;
	}
	if (known.timed)
		put_hist(out, row->hist, wire_first_bucket(&known));
}

static void put_rows(struct encoder *out, const struct packed_rows *rows, enum dimension_id id)
{
	packed_rows_for_each(cursor, rows) {
		const struct count_row *row = &cursor.row;
		bool has_key =
			out->with_keys && row->key.kind != KIND_TEXT && row->key.kind != KIND_PC;

		put_name(out,
			 WIRE_ROW | (row->cause ? WIRE_ROW_MEMBER : 0) |
				 (has_key ? WIRE_ROW_KEY : 0) |
				 (row->esr != UNKNOWN ? WIRE_ROW_ESR : 0) |
				 (row->discount ? WIRE_ROW_DISCOUNT : 0),
			 row->cause ? row->cause : row->reason);
		if (has_key) {
			put_varint(&out->names, row->key.head);
			put_varint(&out->names, row->key.value);
		}
		if (row->esr != UNKNOWN)
			put_varint(&out->names, row->esr);
		if (row->discount)
			put_varint(&out->numbers, row->discount);
		put_stats(&out->numbers, row, dimensions[id].metrics);
	}
	put_byte(&out->names, 0);
}

/* Each note is two texts, its code and its words. */
static void put_texts(struct encoder *out, const struct member *member,
		      const struct snapshot *snapshot)
{
	size_t length = member_length(member, snapshot);

	put_varint(&out->names, member->type == MEMBER_NOTES ? 2 * length : length);
	for (size_t i = 0; i < length; i++) {
		if (member->type == MEMBER_NOTES)
			put_text(out, snapshot->note_codes[i]);
		put_text(out, *(char **)member_item(member, snapshot, i));
	}
}

/* @previous is the item before @owner in its list, or NULL. */
static void put_members(struct encoder *out, const struct member *table, const void *owner,
			const void *previous)
{
	for_each_member(member, table) {
		uint64_t number;

		switch (member->flags & MEMBER_DERIVED ? WIRE_END : wire_type_of(member)) {
		case WIRE_END:
			break;
		case WIRE_NUMBER:
			number = member_number(member, owner) + 1;
			if (previous && member->flags & MEMBER_ALIKE)
				number ^= member_number(member, previous) + 1;
			put_varint(&out->numbers, number);
			break;
		case WIRE_TEXT:
			put_text(out, member_text(member, owner));
			break;
		case WIRE_TEXTS:
			put_texts(out, member, owner);
			break;
		case WIRE_OBJECT:
			put_members(out, member->members, owner, previous);
			break;
		case WIRE_LIST:
			put_varint(&out->names, member_length(member, owner));
			for (size_t i = 0; i < member_length(member, owner); i++)
				put_members(out, member->members, member_item(member, owner, i),
					    i ? member_item(member, owner, i - 1) : NULL);
			break;
		case WIRE_ROWS:
			for_each_dimension(id)
				put_rows(out, ((const struct vcpu *)owner)->rows[id], id);
			break;
		}
	}
}

void codec_encode(struct block *block, const struct snapshot *snapshot, bool with_keys)
{
	struct encoder out = { .names = *block, .with_keys = with_keys };
	uint8_t tail[BLOCK_TAIL_SIZE];

	out.names.size = 0;
	put_bytes(&out.names, (uint8_t[BLOCK_HEAD_SIZE]){ CODEC_VERSION }, BLOCK_HEAD_SIZE);
	put_layout(&out, snapshot_members);
	put_members(&out, snapshot_members, snapshot, NULL);
	*block = out.names;
	put_le(block->data + 1, block->size - BLOCK_HEAD_SIZE, 4);
	put_bytes(block, out.numbers.data, out.numbers.size);
	put_le(tail, crc32_z(0, block->data, block->size), sizeof(tail));
	put_bytes(block, tail, sizeof(tail));
	free(out.numbers.data);
}
