// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/little_endian.h"
#include "format/codec_wire.h"

/* These keep the time and the memory that a block takes in proportion to its size. */
#define FIELDS_MAX     1024
#define DEPTH_MAX      8
#define STEPS_PER_BYTE 4

/* Past its end it gives zeros, and is broken. */
struct stream {
	const uint8_t *next, *end;
	bool broken;
};

/* One entry of the block's layout. Those that belong to it follow it. */
struct field {
	enum wire_type type;
	const struct member *member; /* NULL if this release has none like it */
	struct field *after;         /* the next that does not belong to it */
	bool is_alike;
	uint64_t previous; /* the number in the item before */
	/* Of rows, and of the metrics that belong to them: */
	enum dimension_id dimension;
	const struct metric *metric; /* likewise NULL */
	uint8_t id, flags;
	uint64_t lacking; /* the set of the dimension's metrics that the block does not have */
};

struct decoder {
	struct stream names, numbers;
	struct field *fields;
	size_t nr_fields;
	uint64_t steps_left;
	bool bad;
};

static bool is_good(const struct decoder *in)
{
	return !in->bad && !in->names.broken && !in->numbers.broken;
}

/* Allows one more item or member, since either can take no bytes at all. */
static bool step(struct decoder *in)
{
	in->bad |= !in->steps_left--;
	return is_good(in);
}

static inline uint8_t get_byte(struct stream *in)
{
	if (likely(in->next < in->end))
		return *in->next++;
	in->broken = true;
	return 0;
}

static inline uint64_t get_varint(struct stream *in)
{
	const uint8_t *next = in->next;
	uint64_t value = 0;

	if (likely(next < in->end && *next < 0x80))
		return *in->next++;
	for (unsigned int shift = 0; shift < 64 && likely(next < in->end); shift += 7) {
		uint8_t byte = *next++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			in->next = next;
			return value;
		}
	}
	in->next = next;
	in->broken = true;
	return 0;
}

static const char *get_name(struct stream *in)
{
	const uint8_t *name = in->next, *nul = memchr(name, 0, in->end - name);

	in->broken |= !nul;
	in->next = nul ? nul + 1 : in->end;
	return nul ? (const char *)name : "";
}

static const char *get_text(struct stream *in)
{
	return get_byte(in) ? get_name(in) : NULL;
}

static struct field *add_field(struct decoder *in)
{
	in->bad |= in->nr_fields == FIELDS_MAX;
	in->nr_fields -= in->nr_fields == FIELDS_MAX;
	in->fields[in->nr_fields] = (struct field){ 0 };
	return &in->fields[in->nr_fields++];
}

static void get_dimension_layout(struct decoder *in, struct field *rows, const struct member *table,
				 const char *name)
{
	for_each_dimension(id) {
		if (table && !strcmp(dimensions[id].json, name)) {
			rows->member = member_find(table, "rows");
			rows->dimension = id;
		}
	}
	for_each_kept_metric(metric) {
		if (!metric->zero_if_absent)
			rows->lacking |=
				METRIC_BIT(metric->id) & dimensions[rows->dimension].metrics;
	}
	for (uint8_t id; is_good(in) && (id = get_byte(&in->names));) {
		struct field *field = add_field(in);

		field->id = id;
		field->flags = get_byte(&in->names);
		for_each_kept_metric(metric) {
			if (metric->id == id && wire_metric_flags(metric) == field->flags) {
				field->metric = metric;
				rows->lacking &= ~METRIC_BIT(id);
			}
		}
	}
}

/* @table is NULL within a member that this release does not know. */
static void get_layout(struct decoder *in, const struct member *table, unsigned int depth)
{
	in->bad |= depth > DEPTH_MAX;
	for (uint8_t type; is_good(in) && (type = get_byte(&in->names)) != WIRE_END;) {
		const char *name = get_name(&in->names);
		const struct member *member = table ? member_find(table, name) : NULL;
		struct field *field = add_field(in);

		field->is_alike = type & WIRE_ALIKE;
		type &= ~WIRE_ALIKE;
		in->bad |= !type || type > WIRE_ROWS;
		field->type = type;
		if (type == WIRE_ROWS)
			get_dimension_layout(in, field, table, name);
		else if (member && wire_type_of(member) == type)
			field->member = member;
		if (type == WIRE_OBJECT || type == WIRE_LIST)
			get_layout(in, field->member ? field->member->members : NULL, depth + 1);
		field->after = in->fields + in->nr_fields;
	}
}

static inline struct packed_hist get_hist(struct stream *in, uint8_t next,
					  uint8_t buffer[HIST_PACKED_MAX])
{
	unsigned int least = 0;
	uint8_t *out = buffer;

	for (uint8_t byte; (byte = get_byte(in));) {
		uint8_t gap = byte >> WIRE_COUNT_BITS;
		uint8_t bucket = next + (gap == WIRE_GAP_MAX ? get_byte(in) : gap);
		uint64_t count = byte & WIRE_COUNT_MAX;

		if (count == WIRE_COUNT_MAX)
			count += get_varint(in);
		if (bucket < least || bucket >= HIST_BUCKETS) {
			in->broken = true;
			break;
		}
		*out++ = bucket;
		out = varint_put(out, count);
		least = next = bucket + 1;
	}
	return (struct packed_hist){ .bytes = buffer, .size = out - buffer };
}

static void get_stats(struct stream *stream, const struct field *rows, struct count_row *row,
		      uint8_t buffer[HIST_PACKED_MAX])
{
	struct stats *stats = &row->stats;
	struct stream in = *stream;

	*stats = STATS_EMPTY;
	for (const struct field *field = rows + 1; field < rows->after && !in.broken; field++) {
		uint64_t value, *place;

		if (field->flags & WIRE_METRIC_OF_DURATIONS && !stats->timed)
			continue;
		value = wire_swap(field->id, stats, get_varint(&in) - 1);
		place = field->metric ? metric_place(field->metric, stats) : (uint64_t[2]){ 0 };
		place[0] = value;
		if (field->flags & WIRE_METRIC_WIDE)
			place[1] = get_varint(&in) - 1;
	}
	row->hist = stats->timed ? get_hist(&in, wire_first_bucket(stats), buffer)
				 : (struct packed_hist){ 0 };
	*stream = in;
	if (!rows->lacking)
		return;
	for_each_kept_metric(metric) {
		if (rows->lacking & METRIC_BIT(metric->id))
			memset(metric_place(metric, stats), 0xff,
			       metric->merge == MERGE_WIDE_SUM ? sizeof(struct wide_sum)
							       : sizeof(uint64_t));
	}
}

static struct packed_rows *get_rows(struct decoder *in, const struct field *field)
{
	struct count_row row = { .reason = "" };
	uint8_t buffer[HIST_PACKED_MAX];
	struct row_packer packer;
	size_t members = 0;

	row_packer_begin(&packer);
	for (uint8_t flags; is_good(in) && (flags = get_byte(&in->names));) {
		const char *name = get_name(&in->names);

		/* Sums rely on the order of rows. CAUSE_OTHER is a member beyond the limit. */
		if (flags & WIRE_ROW_MEMBER) {
			in->bad |= !*row.reason || strcmp(name, row.cause ? row.cause : "") <= 0 ||
				   members++ > CAUSES_MAX;
			row.cause = name;
		} else {
			in->bad |= strcmp(name, row.reason) <= 0;
			row.reason = name;
			row.cause = NULL;
			members = 0;
		}
		in->bad |= (const char *)in->names.next - name > EXIT_NAME_MAX && is_good(in);
		row.key = KEY_OF_TEXT;
		if (flags & WIRE_ROW_KEY) {
			row.key.head = get_varint(&in->names);
			row.key.value = get_varint(&in->names);
			/* That key would rename the row. */
			in->bad |= row.key.kind == KIND_PC;
		}
		row.esr = flags & WIRE_ROW_ESR ? get_varint(&in->names) : UNKNOWN;
		row.discount = flags & WIRE_ROW_DISCOUNT ? get_varint(&in->numbers) : 0;
		get_stats(&in->numbers, field, &row, buffer);
		if (field->member && !in->bad)
			row_packer_add(&packer, &row);
	}
	return row_packer_finish(&packer);
}

static void get_texts(struct decoder *in, const struct member *member, struct snapshot *snapshot)
{
	uint64_t count = get_varint(&in->names);
	const char *before = NULL;

	for (uint64_t i = 0; i < count && is_good(in); i++) {
		const char *text = get_text(&in->names);

		if (text && member && member->type == MEMBER_COUNTER_KEYS)
			snapshot_add_counter_key(snapshot, text);
		else if (text && member && i % 2)
			snapshot_add_note(snapshot, before, text);
		before = text;
	}
}

static void get_members(struct decoder *in, struct field *first, const struct field *end,
			void *owner);

static void get_list(struct decoder *in, struct field *field, void *owner)
{
	uint64_t count = get_varint(&in->names);

	in->bad |= count > CODEC_ITEMS_MAX;
	for (struct field *part = field + 1; count && part < field->after; part++)
		part->previous = 0;
	for (; count && step(in); count--) {
		union item_room room;
		void *item = field->member ? member_begin_item(field->member, owner, &room) : NULL;

		get_members(in, field + 1, field->after, item);
		if (item)
			member_end_item(field->member, owner, item);
	}
}

static void get_members(struct decoder *in, struct field *first, const struct field *end,
			void *owner)
{
	for (struct field *field = first; field < end && step(in); field = field->after) {
		const struct member *member = field->member;
		struct packed_rows *rows;
		const char *text;
		uint64_t number;

		switch (field->type) {
		case WIRE_NUMBER:
			number = get_varint(&in->numbers) ^ (field->is_alike ? field->previous : 0);
			field->previous = number;
			in->bad |= member && !member_set_number(member, owner, number - 1);
			break;
		case WIRE_TEXT:
			text = get_text(&in->names);
			in->bad |= member && !member_set_text(member, owner, text);
			break;
		case WIRE_TEXTS:
			get_texts(in, member, owner);
			break;
		case WIRE_OBJECT:
			get_members(in, field + 1, field->after, owner);
			break;
		case WIRE_LIST:
			get_list(in, field, owner);
			break;
		default:
			rows = get_rows(in, field);
			if (member)
				packed_rows_add(&((struct vcpu *)owner)->rows[field->dimension],
						rows, field->dimension);
			packed_rows_unref(rows);
		}
	}
}

struct snapshot *codec_decode(const uint8_t *bytes, size_t size)
{
	const uint8_t *names, *numbers, *tail;
	struct snapshot *snapshot;
	struct decoder in;

	if (size < BLOCK_HEAD_SIZE + BLOCK_TAIL_SIZE || bytes[0] != CODEC_VERSION)
		return NULL;
	names = bytes + BLOCK_HEAD_SIZE;
	tail = bytes + size - BLOCK_TAIL_SIZE;
	if (get_le(bytes + 1, 4) > (size_t)(tail - names) ||
	    get_le(tail, BLOCK_TAIL_SIZE) != crc32_z(0, bytes, tail - bytes))
		return NULL;
	numbers = names + get_le(bytes + 1, 4);
	in = (struct decoder){
		.names = { .next = names, .end = numbers },
		.numbers = { .next = numbers, .end = tail },
		.fields = xreallocarray(NULL, FIELDS_MAX, sizeof(*in.fields)),
		.steps_left = STEPS_PER_BYTE * size,
	};
	snapshot = snapshot_new();
	members_clear(snapshot_members, snapshot);
	get_layout(&in, snapshot_members, 0);
	get_members(&in, in.fields, in.fields + in.nr_fields, snapshot);
	free(in.fields);
	if (!is_good(&in) || snapshot->interval_ns == UNKNOWN) {
		snapshot_unref(snapshot);
		return NULL;
	}
	snapshot_finish(snapshot);
	return snapshot;
}
