// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "format/json_writer.h"
#include "format/member.h"

#define DIGITS_MAX 20

/* A copy of the whole of @text is quicker than one of its length. */
struct metric_key {
	char text[32];
	size_t length;
};

/* A large host's line has millions of numbers: neither a tree nor printf() is cheap enough. */
struct writer {
	FILE *stream;
	const struct findings *findings; /* they stand before the VMs; or NULL */
	bool begins_object;              /* so the next key needs no comma */
	struct metric_key metric_keys[METRICS_MAX];
	size_t used;
	char buffer[16384];
};

static void flush(struct writer *out)
{
	fwrite(out->buffer, 1, out->used, out->stream);
	out->used = 0;
}

/* Copies @size bytes, which must be far fewer than the buffer has, and keeps @length of them. */
static inline void put_start(struct writer *out, const char *bytes, size_t size, size_t length)
{
	if (unlikely(size > sizeof(out->buffer) - out->used))
		flush(out);
	memcpy(out->buffer + out->used, bytes, size);
	out->used += length;
}

static inline void put_bytes(struct writer *out, const char *bytes, size_t size)
{
	put_start(out, bytes, size, size);
}

static inline void put(struct writer *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

static void put_digits(struct writer *out, uint64_t value)
{
	size_t length = 1;
	char *end;

	for (uint64_t limit = 10; length < DIGITS_MAX && value >= limit; limit *= 10)
		length++;
	if (unlikely(length > sizeof(out->buffer) - out->used))
		flush(out);
	out->used += length;
	for (end = out->buffer + out->used; value >= 10; value /= 10)
		*--end = '0' + value % 10;
	end[-1] = '0' + value;
}

/* Each of these writes @before as it is, and then the value, or null. */

CORE_INLINE void put_number(struct writer *out, const char *before, uint64_t value)
{
	put(out, before);
	if (value == UNKNOWN)
		put(out, "null");
	else
		put_digits(out, value);
}

/* As a string, since many readers hold a number in a double. */
static void put_hex(struct writer *out, const char *before, uint64_t value)
{
	char text[TEXT_HEX_MAX];

	put(out, before);
	if (value == UNKNOWN) {
		put(out, "null");
		return;
	}
	put(out, "\"");
	put(out, text_hex(text, value));
	put(out, "\"");
}

static void put_real(struct writer *out, const char *before, double value)
{
	char text[48];

	if (!isfinite(value) || value < 0) {
		put_number(out, before, UNKNOWN);
	} else if (value < 0x1p63 && value == floor(value)) {
		put_number(out, before, value);
	} else {
		/* Whatever stands between the first digit and the other 16 is the locale's. */
		snprintf(text, sizeof(text), "%.16e", value);
		put(out, before);
		put_bytes(out, text, 1);
		put(out, ".");
		put(out, strrchr(text, 'e') - 16);
	}
}

static bool is_plain(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~' || text[i] == '"' || text[i] == '\\')
			return false;
	return true;
}

static void put_string(struct writer *out, const char *before, const char *text)
{
	size_t length = text ? strlen(text) : 0;

	put(out, before);
	if (!text) {
		put(out, "null");
		return;
	}
	put(out, "\"");
	if (length < 256 && is_plain(text, length)) {
		put_bytes(out, text, length);
	} else {
		char *clean = text_clean(xmalloc(length + 1), length + 1, text);

		for (const char *next = clean; *next; next++) {
			if (*next == '"' || *next == '\\')
				put(out, "\\");
			put_bytes(out, next, 1);
		}
		free(clean);
	}
	put(out, "\"");
}

static void put_time(struct writer *out, const char *before, uint64_t wall_ns, int decimals)
{
	time_t seconds = wall_ns / NS_PER_SEC;
	char text[96];
	struct tm utc;
	int length;

	if (wall_ns == UNKNOWN || !gmtime_r(&seconds, &utc)) {
		put_string(out, before, NULL);
		return;
	}
	length = snprintf(text, sizeof(text), "\"%04d-%02d-%02dT%02d:%02d:%02d.%09" PRIu64,
			  utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min,
			  utc.tm_sec, wall_ns % NS_PER_SEC);
	put(out, before);
	put_bytes(out, text, length - 9 + decimals);
	put(out, "Z\"");
}

static void put_key(struct writer *out, const char *name)
{
	put(out, out->begins_object ? "\"" : ",\"");
	put(out, name);
	put(out, "\":");
	out->begins_object = false;
}

static void put_stats(struct writer *out, const struct count_row *row, uint64_t set)
{
	struct packed_hist hist = row->hist;
	unsigned int bucket;
	uint64_t count;

	for_each_kept_metric(metric) {
		const struct metric_key *key = &out->metric_keys[metric - metric_table];
		const uint64_t *value = metric_place(metric, &row->stats);

		if (!(set & METRIC_BIT(metric->id)))
			continue;
		put_start(out, key->text, sizeof(key->text), key->length);
		if (metric->merge == MERGE_WIDE_SUM)
			put_real(out, "", wide_to_real((struct wide_sum){ value[0], value[1] }));
		else
			put_number(out, "", *value);
	}
	if (!(set & METRIC_BIT(METRIC_TIMED)))
		return;
	put(out, ",\"hist\":[");
	for (bool first = true; hist_next(&hist, &bucket, &count); first = false) {
		if (!first)
			put(out, ",");
		put_number(out, "[", hist_bucket_low(bucket));
		put_number(out, ",", count);
		put(out, "]");
	}
	put(out, "]");
}

static void put_rows(struct writer *out, const struct packed_rows *rows, enum dimension_id id)
{
	const struct dimension *dimension = &dimensions[id];
	bool in_reason = false, after_cause = false;

	if (!rows && id != DIM_CAUSE)
		return;
	put_key(out, dimension->json);
	put(out, "[");
	packed_rows_for_each(cursor, rows) {
		const struct count_row *row = &cursor.row;

		if (row->cause) {
			put_string(out, after_cause ? ",{\"name\":" : "{\"name\":", row->cause);
			if (id == DIM_CAUSE)
				put_hex(out, ",\"esr\":", row->esr);
			put_stats(out, row, dimension->metrics);
			put(out, "}");
		} else {
			put_string(out, in_reason ? "]},{\"name\":" : "{\"name\":", row->reason);
			put_stats(out, row, dimension->metrics);
			put_key(out, dimension->json_members);
			put(out, "[");
			in_reason = true;
		}
		after_cause = row->cause;
	}
	put(out, in_reason ? "]}]" : "]");
}

static void put_counters(struct writer *out, const struct counters *counters)
{
	const char *comma = "";

	put(out, "{");
	for (size_t i = 0; i < counters->count; i++) {
		put_string(out, i ? "," : "", counters->items[i].key);
		put_number(out, ":", counters->items[i].value);
	}
	put(out, "}");
	if (!counters->count)
		return;

	put(out, ",\"pmu_exits\":{");
	for (size_t i = 0; i < counters->count; i++) {
		put_string(out, i ? "," : "", counters->items[i].key);
		put_number(out, ":", counters->items[i].exits);
	}
	put(out, "},\"pmu_scaled\":[");
	for (size_t i = 0; i < counters->count; i++) {
		if (!counters->items[i].scaled)
			continue;
		put_string(out, comma, counters->items[i].key);
		comma = ",";
	}
	put(out, "]");
}

static void put_kvm_stats(struct writer *out, const char *before, const struct kvm_stat_list *list,
			  bool levels)
{
	const char *comma = "";

	put(out, before);
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i].is_level != levels)
			continue;
		put_string(out, comma, list->items[i].name);
		put_number(out, ":", list->items[i].value);
		comma = ",";
	}
	put(out, "}");
}

static void put_all_kvm_stats(struct writer *out, const struct kvm_stat_list *list)
{
	uint64_t span_ns = 0;

	for (size_t i = 0; i < list->count; i++)
		span_ns = max_u64(span_ns, list->items[i].span_ns);
	put_number(out, "{\"span_ns\":", span_ns);
	put_kvm_stats(out, ",\"counts\":{", list, false);
	put_kvm_stats(out, ",\"gauges\":{", list, true);
	put(out, "}");
}

static void put_findings(struct writer *out, const struct findings *findings)
{
	put(out, ",\"findings\":[");
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		put_string(out, i ? ",{\"finding\":" : "{\"finding\":", finding->id);
		put_number(out, ",\"pid\":",
			   finding->vm->pid < 0 ? UNKNOWN : (uint64_t)finding->vm->pid);
		put_string(out, ",\"name\":", finding->vm->name);
		put_number(out, ",\"stake_ns\":", finding->stake_ns);
		put_string(out, ",\"evidence\":", finding->evidence);
		put_string(out, ",\"advice\":", finding->advice);
		put(out, "}");
	}
	put(out, "]");
}

static void put_strings(struct writer *out, char *const *strings, size_t count)
{
	put(out, "[");
	for (size_t i = 0; i < count; i++)
		put_string(out, i ? "," : "", strings[i]);
	put(out, "]");
}

static void put_members(struct writer *out, const struct member *table, const void *owner);

static void put_object(struct writer *out, const char *before, const struct member *table,
		       const void *owner)
{
	put(out, before);
	out->begins_object = true;
	put_members(out, table, owner);
	out->begins_object = false;
	put(out, "}");
}

static void put_value(struct writer *out, const struct member *member, const void *owner)
{
	const struct snapshot *snapshot = owner;

	switch (member->type) {
	case MEMBER_HEX:
		put_hex(out, "", member_number(member, owner));
		break;
	case MEMBER_TIME:
		put_time(out, "", member_number(member, owner),
			 member->flags & MEMBER_IN_MS ? 3 : 9);
		break;
	case MEMBER_TEXT:
	case MEMBER_STRING:
	case MEMBER_WORD:
		put_string(out, "", member_text(member, owner));
		break;
	case MEMBER_OBJECT:
		put_object(out, "{", member->members, owner);
		break;
	case MEMBER_LIST:
		put(out, "[");
		for (size_t i = 0; i < member_length(member, owner); i++)
			put_object(out, i ? ",{" : "{", member->members,
				   member_item(member, owner, i));
		put(out, "]");
		break;
	case MEMBER_NOTES:
		put_strings(out, snapshot->notes, snapshot->nr_notes);
		put_key(out, "note_codes");
		put_strings(out, snapshot->note_codes, snapshot->nr_notes);
		break;
	case MEMBER_COUNTER_KEYS:
		put_strings(out, snapshot->counter_keys, snapshot->nr_counter_keys);
		break;
	case MEMBER_COUNTERS:
		put_counters(out, member_place(member, owner));
		break;
	case MEMBER_KVM_STATS:
		put_all_kvm_stats(out, member_place(member, owner));
		break;
	default:
		put_number(out, "", member_number(member, owner));
	}
}

static void put_members(struct writer *out, const struct member *table, const void *owner)
{
	for_each_member(member, table) {
		if (member->members == vm_members && out->findings)
			put_findings(out, out->findings);
		if (member->type == MEMBER_ROWS) {
			for_each_dimension(id)
				put_rows(out, ((const struct vcpu *)owner)->rows[id], id);
		} else if (!(member->flags & MEMBER_SPARSE && member_is_absent(member, owner))) {
			put_key(out, member->name);
			put_value(out, member, owner);
		}
	}
}

void json_write(FILE *stream, const struct snapshot *snapshot, const struct findings *findings)
{
	struct writer out = { .stream = stream, .findings = findings };

	for_each_kept_metric(metric) {
		struct metric_key *key = &out.metric_keys[metric - metric_table];

		key->length = snprintf(key->text, sizeof(key->text), ",\"%s\":", metric->json);
		assert(key->length < sizeof(key->text));
	}
	/* After damage, the reader finds the next line by these first bytes. */
	put(&out, "{\"version\":1");
	put_members(&out, snapshot_members, snapshot);
	put(&out, "}\n");
	flush(&out);
}
