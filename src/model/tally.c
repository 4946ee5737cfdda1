// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/varint.h"
#include "model/tally.h"

/*
 * One packed tally is a byte of flags, the name's length, the name with its NUL, and the numbers in
 * the order of pack_tally(). Those that can be UNKNOWN are stored plus one, which wraps to 0.
 */
enum {
	PACKED_CAUSE = 1 << 0,
	PACKED_TIMED = 1 << 1,
};

#define PACKED_MAX (2 + EXIT_NAME_MAX + 9 * VARINT_MAX + sizeof(double) + HIST_PACKED_MAX)

struct tallies {
	atomic_uint references;
	size_t size;
	uint64_t exits;
	uint8_t bytes[];
};

struct entry {
	char reason[EXIT_NAME_MAX];
	char cause[EXIT_NAME_MAX]; /* empty in a reason's own entry */
	uint32_t hash;
	size_t slot;
	uint64_t esr;
	struct stats stats;
	struct hist hist;
};

/* Not uthash: a set is filled and emptied for every vCPU, and this one allocates nothing then. */
struct tally_set {
	struct entry **entries; /* the first nr_used are in slots[]; the rest are spare */
	size_t nr_entries;
	size_t nr_used;
	struct entry **slots;
	size_t nr_slots; /* a power of two */
	uint8_t *packed;
	size_t packed_size;
	size_t packed_capacity;
};

void stats_add(struct stats *sum, const struct stats *part)
{
	sum->exits += part->exits;
	sum->to_vmm = add_known(sum->to_vmm, part->to_vmm);
	if (!part->timed)
		return;
	sum->min_ns = sum->timed ? min_u64(sum->min_ns, part->min_ns) : part->min_ns;
	sum->max_ns = sum->timed ? max_u64(sum->max_ns, part->max_ns) : part->max_ns;
	sum->timed += part->timed;
	sum->total_ns += part->total_ns;
	sum->halt_ns += part->halt_ns;
	sum->squares += part->squares;
}

uint64_t stats_quantile(const struct stats *stats, const struct hist *hist, double q)
{
	uint64_t ns = hist_quantile(hist, q);

	if (ns == UNKNOWN || stats->min_ns == UNKNOWN)
		return ns;
	return min_u64(max_u64(ns, stats->min_ns), stats->max_ns);
}

struct tallies *tallies_ref(struct tallies *tallies)
{
	if (tallies)
		atomic_fetch_add(&tallies->references, 1);
	return tallies;
}

void tallies_unref(struct tallies *tallies)
{
	if (tallies && atomic_fetch_sub(&tallies->references, 1) == 1)
		free(tallies);
}

size_t tallies_bytes(const struct tallies *tallies)
{
	return tallies ? sizeof(*tallies) + tallies->size : 0;
}

uint64_t tallies_exits(const struct tallies *tallies)
{
	return tallies ? tallies->exits : 0;
}

struct tally_cursor tallies_begin(const struct tallies *tallies)
{
	if (!tallies)
		return (struct tally_cursor){ 0 };
	return (struct tally_cursor){ .tally.reason = "",
				      .next = tallies->bytes,
				      .end = tallies->bytes + tallies->size };
}

bool tallies_next(struct tally_cursor *cursor)
{
	struct tally *tally = &cursor->tally;
	struct stats *stats = &tally->stats;
	const uint8_t *in = cursor->next;
	uint8_t flags;

	if (in == cursor->end)
		return false;
	flags = in[0];
	tally->cause = NULL;
	*(flags & PACKED_CAUSE ? &tally->cause : &tally->reason) = (const char *)in + 2;
	in += 3 + in[1];
	tally->esr = varint_get(&in) - 1;
	*stats = STATS_EMPTY;
	stats->exits = varint_get(&in);
	stats->to_vmm = varint_get(&in) - 1;
	tally->hist = (struct packed_hist){ 0 };
	if (flags & PACKED_TIMED) {
		stats->timed = varint_get(&in);
		stats->total_ns = varint_get(&in);
		stats->halt_ns = varint_get(&in);
		stats->min_ns = varint_get(&in) - 1;
		stats->max_ns = varint_get(&in) - 1;
		memcpy(&stats->squares, in, sizeof(double));
		in += sizeof(double);
		tally->hist.size = varint_get(&in);
		tally->hist.bytes = in;
		in += tally->hist.size;
	}
	cursor->next = in;
	return true;
}

struct tally_set *tally_set_new(void)
{
	struct tally_set *set = xcalloc(1, sizeof(*set));

	set->nr_slots = 128;
	set->slots = xcalloc(set->nr_slots, sizeof(*set->slots));
	return set;
}

void tally_set_free(struct tally_set *set)
{
	if (!set)
		return;
	for (size_t i = 0; i < set->nr_entries; i++) {
		hist_release(&set->entries[i]->hist);
		free(set->entries[i]);
	}
	free(set->entries);
	free(set->slots);
	free(set->packed);
	free(set);
}

/* FNV-1a, over as much of @name as an entry keeps. */
static uint32_t hash_name(uint32_t hash, const char *name, size_t *length)
{
	size_t i;

	for (i = 0; name[i] && i < EXIT_NAME_MAX - 1; i++)
		hash = (hash ^ (uint8_t)name[i]) * 16777619;
	*length = i;
	return hash;
}

static bool same_name(const char *kept, const char *name, size_t length)
{
	return !memcmp(kept, name, length) && !kept[length];
}

static void keep_name(char kept[EXIT_NAME_MAX], const char *name, size_t length)
{
	memcpy(kept, name, length);
	kept[length] = '\0';
}

static void place(struct tally_set *set, struct entry *entry)
{
	size_t mask = set->nr_slots - 1;

	for (entry->slot = entry->hash & mask; set->slots[entry->slot];)
		entry->slot = (entry->slot + 1) & mask;
	set->slots[entry->slot] = entry;
}

static struct entry *spare_entry(struct tally_set *set)
{
	if (2 * set->nr_used >= set->nr_slots) {
		free(set->slots);
		set->nr_slots *= 2;
		set->slots = xcalloc(set->nr_slots, sizeof(*set->slots));
		for (size_t i = 0; i < set->nr_used; i++)
			place(set, set->entries[i]);
	}
	if (set->nr_used == set->nr_entries)
		*ARRAY_APPEND(set->entries, set->nr_entries) = xcalloc(1, sizeof(struct entry));
	return set->entries[set->nr_used++];
}

static struct entry *entry_for(struct tally_set *set, const char *reason, const char *cause)
{
	size_t reason_length, cause_length, mask = set->nr_slots - 1;
	uint32_t hash =
		hash_name(hash_name(2166136261, reason, &reason_length), cause, &cause_length);
	struct entry *entry;

	for (size_t slot = hash & mask; (entry = set->slots[slot]); slot = (slot + 1) & mask) {
		if (entry->hash == hash && same_name(entry->reason, reason, reason_length) &&
		    same_name(entry->cause, cause, cause_length))
			return entry;
	}
	entry = spare_entry(set);
	keep_name(entry->reason, reason, reason_length);
	keep_name(entry->cause, cause, cause_length);
	entry->hash = hash;
	entry->esr = UNKNOWN;
	entry->stats = STATS_EMPTY;
	hist_clear(&entry->hist);
	place(set, entry);
	return entry;
}

void tally_set_add(struct tally_set *set, const struct tally *tally)
{
	struct entry *entry;

	if (tally->cause && !tally->cause[0])
		return;
	entry = entry_for(set, tally->reason, tally->cause ? tally->cause : "");
	/* The least, so that the result does not depend on the order of adding. */
	entry->esr = min_u64(entry->esr, tally->esr);
	stats_add(&entry->stats, &tally->stats);
	hist_add_packed(&entry->hist, tally->hist);
}

void tally_set_add_all(struct tally_set *set, const struct tallies *tallies)
{
	tallies_for_each(cursor, tallies)
		tally_set_add(set, &cursor.tally);
}

static int by_name(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
	int order = strcmp(a->reason, b->reason);

	return order ? order : strcmp(a->cause, b->cause);
}

static bool is_other(const struct entry *entry)
{
	return !strcmp(entry->cause, CAUSE_OTHER);
}

/* CAUSE_OTHER first, then the most frequent. */
static int by_worth(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;

	if (is_other(a) != is_other(b))
		return is_other(a) ? -1 : 1;
	if (a->stats.exits != b->stats.exits)
		return COMPARE(b->stats.exits, a->stats.exits);
	return by_name(left, right);
}

/* Leaves CAUSES_MAX named causes and one CAUSE_OTHER, in order of name; returns their number. */
static size_t fold_rare_causes(struct entry **causes, size_t count)
{
	uint8_t buffer[HIST_PACKED_MAX];
	struct entry *other;

	qsort(causes, count, sizeof(*causes), by_worth);
	other = is_other(causes[0]) ? causes[0] : causes[CAUSES_MAX];
	keep_name(other->cause, CAUSE_OTHER, strlen(CAUSE_OTHER));
	other->esr = UNKNOWN;
	for (size_t i = CAUSES_MAX + 1; i < count; i++) {
		stats_add(&other->stats, &causes[i]->stats);
		hist_add_packed(&other->hist, hist_pack(&causes[i]->hist, buffer));
	}
	qsort(causes, CAUSES_MAX + 1, sizeof(*causes), by_name);
	return CAUSES_MAX + 1;
}

static bool has_news(const struct stats *stats)
{
	return stats->exits || stats->timed || (stats->to_vmm && stats->to_vmm != UNKNOWN);
}

static void pack_tally(struct tally_set *set, const struct tally *tally)
{
	const char *name = tally->cause ? tally->cause : tally->reason;
	const struct stats *stats = &tally->stats;
	size_t length = strlen(name);
	uint8_t *out;

	if (!set->packed || set->packed_size + PACKED_MAX > set->packed_capacity) {
		set->packed_capacity = 2 * (set->packed_size + PACKED_MAX);
		set->packed = xreallocarray(set->packed, set->packed_capacity, 1);
	}
	out = set->packed + set->packed_size;
	*out++ = (tally->cause ? PACKED_CAUSE : 0) | (stats->timed ? PACKED_TIMED : 0);
	*out++ = length;
	out = mempcpy(out, name, length + 1);
	out = varint_put(out, tally->esr + 1);
	out = varint_put(out, stats->exits);
	out = varint_put(out, stats->to_vmm + 1);
	if (stats->timed) {
		out = varint_put(out, stats->timed);
		out = varint_put(out, stats->total_ns);
		out = varint_put(out, stats->halt_ns);
		out = varint_put(out, stats->min_ns + 1);
		out = varint_put(out, stats->max_ns + 1);
		out = mempcpy(out, &stats->squares, sizeof(double));
		out = varint_put(out, tally->hist.size);
		if (tally->hist.size)
			out = mempcpy(out, tally->hist.bytes, tally->hist.size);
	}
	set->packed_size = out - set->packed;
}

static void pack_entry(struct tally_set *set, const struct entry *entry)
{
	uint8_t buffer[HIST_PACKED_MAX];

	pack_tally(set,
		   &(struct tally){ entry->reason, entry->cause[0] ? entry->cause : NULL,
				    entry->esr, entry->stats, hist_pack(&entry->hist, buffer) });
}

static struct tallies *take_packed(const struct tally_set *set, uint64_t exits)
{
	struct tallies *tallies;

	if (!set->packed_size)
		return NULL;
	tallies = xmalloc(sizeof(*tallies) + set->packed_size);
	atomic_init(&tallies->references, 1);
	tallies->size = set->packed_size;
	tallies->exits = exits;
	memcpy(tallies->bytes, set->packed, set->packed_size);
	return tallies;
}

/* @group is all the entries of one reason, in order. Returns the reason's exits. */
static uint64_t pack_reason(struct tally_set *set, struct entry **group, size_t count)
{
	if (group[0]->cause[0] || !has_news(&group[0]->stats))
		return 0;
	if (count - 1 > CAUSES_MAX)
		count = 1 + fold_rare_causes(group + 1, count - 1);
	for (size_t i = 0; i < count; i++) {
		if (has_news(&group[i]->stats))
			pack_entry(set, group[i]);
	}
	return group[0]->stats.exits;
}

struct tallies *tally_set_pack(struct tally_set *set)
{
	struct entry **entries = set->entries;
	size_t count = set->nr_used, end;
	bool sorted = true;
	uint64_t exits = 0;

	for (size_t i = 0; i < count; i++) {
		set->slots[entries[i]->slot] = NULL;
		sorted = sorted && (!i || by_name(&entries[i - 1], &entries[i]) < 0);
	}
	if (!sorted)
		qsort(entries, count, sizeof(*entries), by_name);
	set->nr_used = 0;
	set->packed_size = 0;
	for (size_t first = 0; first < count; first = end) {
		for (end = first + 1;
		     end < count && !strcmp(entries[end]->reason, entries[first]->reason);)
			end++;
		exits += pack_reason(set, entries + first, end - first);
	}
	return take_packed(set, exits);
}

static int compare_tallies(const struct tally *a, const struct tally *b)
{
	int order = strcmp(a->reason, b->reason);

	if (order || (!a->cause && !b->cause))
		return order;
	return strcmp(a->cause ? a->cause : "", b->cause ? b->cause : "");
}

/*
 * Both lists are in order, so one walk sums them. False if a reason has too many causes for that.
 */
static bool pack_sum(struct tally_set *set, const struct tallies *left, const struct tallies *right)
{
	struct tally_cursor a = tallies_begin(left), b = tallies_begin(right);
	bool has_a = tallies_next(&a), has_b = tallies_next(&b);
	uint8_t buffer[HIST_PACKED_MAX];
	size_t causes = 0;

	set->packed_size = 0;
	while (has_a || has_b) {
		int order = !has_a ? 1 : !has_b ? -1 : compare_tallies(&a.tally, &b.tally);
		struct tally *tally = order > 0 ? &b.tally : &a.tally;

		causes = tally->cause ? causes + 1 : 0;
		if (causes > CAUSES_MAX)
			return false;
		if (order == 0) {
			tally->esr = min_u64(tally->esr, b.tally.esr);
			stats_add(&tally->stats, &b.tally.stats);
			tally->hist = hist_sum_packed(tally->hist, b.tally.hist, buffer);
		}
		pack_tally(set, tally);
		if (order <= 0)
			has_a = tallies_next(&a);
		if (order >= 0)
			has_b = tallies_next(&b);
	}
	return true;
}

struct tallies *tallies_sum(const struct tallies *a, const struct tallies *b,
			    struct tally_set *scratch)
{
	if (pack_sum(scratch, a, b))
		return take_packed(scratch, tallies_exits(a) + tallies_exits(b));
	tally_set_add_all(scratch, a);
	tally_set_add_all(scratch, b);
	return tally_set_pack(scratch);
}
