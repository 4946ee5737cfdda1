// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "format/member.h"

/* Sums of weights must fit their 32 bits. */
#define SMALL_NUMBER_MAX (1u << 20)

#define AT(owner, field)                                                                           \
	.offset = offsetof(struct owner, field), .size = sizeof(((struct owner *)NULL)->field)
#define ITEMS(owner, field, count, table)                                                          \
	.offset = offsetof(struct owner, field), .count_offset = offsetof(struct owner, count),    \
	.item_size = sizeof(*((struct owner *)NULL)->field), .members = (table)

static const char *kind_word(const void *place)
{
	return *(const bool *)place ? "summary" : "interval";
}

static bool parse_kind(const char *word, void *place)
{
	*(bool *)place = word && !strcmp(word, "summary");
	return !word || !strcmp(word, kind_word(place));
}

static const char *detail_word(const void *place)
{
	return detail_name(*(const enum detail *)place);
}

static bool parse_detail(const char *word, void *place)
{
	if (!word || !detail_parse(word, place))
		*(enum detail *)place = DETAIL_CAUSES;
	return true;
}

static const char *mode_word(const void *place)
{
	return mode_name(*(const enum host_mode *)place);
}

static bool parse_mode(const char *word, void *place)
{
	*(enum host_mode *)place = word ? mode_parse(word) : MODE_UNKNOWN;
	return true;
}

static void add_slow(void *vcpu, const void *item)
{
	lists_add_slow(&((struct vcpu *)vcpu)->lists, item);
}

static void add_last(void *vcpu, const void *item)
{
	lists_add_last(&((struct vcpu *)vcpu)->lists, item);
}

static void add_wait(void *vcpu, const void *item)
{
	lists_add_wait(&((struct vcpu *)vcpu)->lists, item);
}

static void add_cpu(void *vcpu, const void *item)
{
	lists_add_cpu(&((struct vcpu *)vcpu)->lists, item);
}

static void add_vcpu_counter(void *vcpu, const void *counter)
{
	counters_add(&((struct vcpu *)vcpu)->counters, counter);
}

static void add_vm_counter(void *vm, const void *counter)
{
	counters_add(&((struct vm *)vm)->other_threads, counter);
}

static void add_kvm_stat(void *vm, const void *stat)
{
	kvm_stat_add_beside(&((struct vm *)vm)->stats, stat);
}

/* The rows of each table are in the order of the log. */
/* clang-format off */
static const struct member counter_members[] = {
	{ "key", MEMBER_TEXT, AT(counter, key) },
	{ "value", MEMBER_NUMBER, AT(counter, value) },
	{ "exits", MEMBER_NUMBER, MEMBER_ALIKE, AT(counter, exits) },
	{ "scaled", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(counter, scaled) },
	{ 0 }
};

static const struct member kvm_stat_members[] = {
	{ "name", MEMBER_TEXT, AT(kvm_stat, name) },
	{ "is_level", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(kvm_stat, is_level) },
	{ "value", MEMBER_NUMBER, AT(kvm_stat, value) },
	{ "span_ns", MEMBER_NUMBER, MEMBER_ALIKE, AT(kvm_stat, span_ns) },
	{ 0 }
};

#define EXIT_MEMBERS(duration_flags) \
	{ "time", MEMBER_TIME, MEMBER_ALIKE, AT(exit_record, wall_ns) }, \
	{ "elapsed_ns", MEMBER_NUMBER, MEMBER_ALIKE, AT(exit_record, elapsed_ns) }, \
	{ "duration_ns", MEMBER_NUMBER, (duration_flags), AT(exit_record, duration_ns) }, \
	{ "wait_ns", MEMBER_NUMBER, AT(exit_record, wait_ns) }, \
	{ "reason", MEMBER_TEXT, MEMBER_REQUIRED, AT(exit_record, reason) }, \
	{ "cause", MEMBER_TEXT, AT(exit_record, cause) }, \
	{ "pc", MEMBER_HEX, MEMBER_ALIKE, AT(exit_record, pc) }, \
	{ "cpu", MEMBER_ID, AT(exit_record, cpu) }, \
	{ "holder", MEMBER_TEXT, MEMBER_SPARSE, AT(exit_record, holder) }, \
	{ "holder_pid", MEMBER_ID, MEMBER_SPARSE, AT(exit_record, holder_pid) }, \
	{ "returned", MEMBER_TEXT, MEMBER_SPARSE, AT(exit_record, returned) }

static const struct member slow_members[] = { EXIT_MEMBERS(MEMBER_REQUIRED), { 0 } };
static const struct member last_members[] = { EXIT_MEMBERS(0), { 0 } };

static const struct member wait_members[] = {
	{ "holder", MEMBER_TEXT, AT(wait_share, holder) },
	{ "pid", MEMBER_ID, AT(wait_share, pid) },
	{ "cpu", MEMBER_ID, AT(wait_share, cpu) },
	{ "wait_ns", MEMBER_NUMBER, MEMBER_REQUIRED, AT(wait_share, wait_ns) },
	{ 0 }
};

static const struct member share_members[] = {
	{ "cpu", MEMBER_ID, MEMBER_REQUIRED, AT(cpu_share, cpu) },
	{ "exits", MEMBER_NUMBER, MEMBER_REQUIRED, AT(cpu_share, exits) },
	{ "guest_ns", MEMBER_NUMBER, AT(cpu_share, time_ns[TIME_GUEST]) },
	{ "host_ns", MEMBER_NUMBER, AT(cpu_share, time_ns[TIME_HOST]) },
	{ "vmm_ns", MEMBER_NUMBER, AT(cpu_share, time_ns[TIME_VMM]) },
	{ "poll_ns", MEMBER_NUMBER, AT(cpu_share, time_ns[TIME_POLL]) },
	{ "wait_ns", MEMBER_NUMBER, AT(cpu_share, time_ns[TIME_WAIT]) },
	{ 0 }
};

static const struct member time_members[] = {
	{ "guest_ns", MEMBER_NUMBER, AT(vcpu, time_ns[TIME_GUEST]) },
	{ "host_ns", MEMBER_NUMBER, AT(vcpu, time_ns[TIME_HOST]) },
	{ "vmm_ns", MEMBER_NUMBER, AT(vcpu, time_ns[TIME_VMM]) },
	{ "poll_ns", MEMBER_NUMBER, AT(vcpu, time_ns[TIME_POLL]) },
	{ "sleep_ns", MEMBER_NUMBER, AT(vcpu, time_ns[TIME_SLEEP]) },
	{ "wait_ns", MEMBER_NUMBER, AT(vcpu, time_ns[TIME_WAIT]) },
	{ "unknown_ns", MEMBER_NUMBER, MEMBER_DERIVED, AT(vcpu, time_ns[TIME_UNKNOWN]) },
	{ 0 }
};

const struct member vcpu_members[] = {
	{ "tid", MEMBER_ID, AT(vcpu, tid) },
	{ "id", MEMBER_ID, AT(vcpu, id) },
	{ "index", MEMBER_ID, MEMBER_SPARSE, AT(vcpu, index) },
	{ "weight", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(vcpu, weight), .least = 1 },
	{ "exits", MEMBER_NUMBER, MEMBER_DERIVED, AT(vcpu, exits) },
	{ "time", MEMBER_OBJECT, .members = time_members },
	{ "absent_ns", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(vcpu, absent_ns) },
	{ "pmu", MEMBER_COUNTERS, ITEMS(vcpu, counters.items, counters.count, counter_members),
	  .add = add_vcpu_counter },
	{ "rows", MEMBER_ROWS, AT(vcpu, rows) },
	{ "slow_exits", MEMBER_NUMBER, AT(vcpu, slow_seen) },
	{ "slow", MEMBER_LIST, ITEMS(vcpu, lists.slow, lists.nr_slow, slow_members),
	  .add = add_slow },
	{ "cpu", MEMBER_ID, MEMBER_SPARSE, AT(vcpu, cpu) },
	{ "cpus", MEMBER_LIST, MEMBER_SPARSE, ITEMS(vcpu, lists.cpus, lists.nr_cpus, share_members),
	  .add = add_cpu },
	{ "waits", MEMBER_LIST, MEMBER_SPARSE,
	  ITEMS(vcpu, lists.waits, lists.nr_waits, wait_members), .add = add_wait },
	{ "last", MEMBER_LIST, MEMBER_SPARSE, ITEMS(vcpu, lists.last, lists.nr_last, last_members),
	  .add = add_last },
	{ 0 }
};

static const struct member other_thread_members[] = {
	{ "pmu", MEMBER_COUNTERS,
	  ITEMS(vm, other_threads.items, other_threads.count, counter_members),
	  .add = add_vm_counter },
	{ 0 }
};

static const struct member cpu_members[] = {
	{ "used_ns", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(vm, cpu.cpu_ns) },
	{ "span_ns", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(vm, cpu.span_ns) },
	{ 0 }
};

const struct member vm_members[] = {
	{ "pid", MEMBER_ID, AT(vm, pid) },
	{ "started", MEMBER_NUMBER, AT(vm, started) },
	{ "number", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(vm, number) },
	{ "name", MEMBER_STRING, AT(vm, name) },
	{ "display_name", MEMBER_STRING, MEMBER_SPARSE, AT(vm, aliases.texts[ALIAS_DISPLAY_NAME]) },
	{ "project", MEMBER_STRING, MEMBER_SPARSE, AT(vm, aliases.texts[ALIAS_PROJECT]) },
	{ "namespace", MEMBER_STRING, MEMBER_SPARSE, AT(vm, aliases.texts[ALIAS_NAMESPACE]) },
	{ "uuid", MEMBER_STRING, MEMBER_SPARSE, AT(vm, aliases.texts[ALIAS_UUID]) },
	{ "vmid", MEMBER_STRING, MEMBER_SPARSE, AT(vm, aliases.texts[ALIAS_VMID]) },
	{ "vmm", MEMBER_TEXT, MEMBER_SPARSE, AT(vm, machine.vmm) },
	{ "machine", MEMBER_TEXT, MEMBER_SPARSE, AT(vm, machine.type) },
	{ "owned_vcpus", MEMBER_NUMBER, MEMBER_AT_LEAST, AT(vm, owned) },
	{ "cpu", MEMBER_OBJECT, MEMBER_SPARSE, .members = cpu_members },
	{ "exits", MEMBER_NUMBER, MEMBER_DERIVED, AT(vm, exits) },
	{ "vcpus", MEMBER_LIST, ITEMS(vm, vcpus, nr_vcpus, vcpu_members) },
	{ "stats", MEMBER_KVM_STATS, MEMBER_SPARSE,
	  ITEMS(vm, stats.items, stats.count, kvm_stat_members), .add = add_kvm_stat },
	{ "other_threads", MEMBER_OBJECT, MEMBER_SPARSE, .members = other_thread_members },
	{ 0 }
};

static const struct member host_members[] = {
	{ "name", MEMBER_TEXT, AT(snapshot, host.name) },
	{ "arch", MEMBER_TEXT, AT(snapshot, host.arch) },
	{ "kernel", MEMBER_TEXT, AT(snapshot, host.kernel) },
	{ "mode", MEMBER_WORD, AT(snapshot, host.mode), .word = mode_word, .parse = parse_mode },
	{ "source", MEMBER_TEXT, AT(snapshot, host.source) },
	{ 0 }
};

const struct member snapshot_members[] = {
	{ "kind", MEMBER_WORD, AT(snapshot, is_summary), .word = kind_word, .parse = parse_kind },
	{ "run", MEMBER_TEXT, AT(snapshot, run) },
	{ "runs", MEMBER_NUMBER, MEMBER_SPARSE | MEMBER_AT_LEAST, AT(snapshot, nr_runs), .least = 1 },
	{ "time", MEMBER_TIME, MEMBER_IN_MS, AT(snapshot, wall_ns) },
	{ "elapsed_ns", MEMBER_NUMBER, AT(snapshot, elapsed_ns) },
	{ "interval_ns", MEMBER_NUMBER, MEMBER_REQUIRED, AT(snapshot, interval_ns) },
	{ "interrupts_ns", MEMBER_NUMBER, MEMBER_SPARSE | MEMBER_AT_LEAST,
	  AT(snapshot, interrupts_ns) },
	{ "steps_back", MEMBER_NUMBER, MEMBER_SPARSE | MEMBER_AT_LEAST, AT(snapshot, steps_back) },
	{ "lost", MEMBER_NUMBER, AT(snapshot, lost) },
	{ "detail", MEMBER_WORD, AT(snapshot, detail), .word = detail_word, .parse = parse_detail },
	{ "slower_than_ns", MEMBER_NUMBER, AT(snapshot, slower_than_ns) },
	{ "filters", MEMBER_TEXT, AT(snapshot, filters) },
	{ "counters", MEMBER_COUNTER_KEYS, MEMBER_SPARSE,
	  ITEMS(snapshot, counter_keys, nr_counter_keys, NULL) },
	{ "notes", MEMBER_NOTES, ITEMS(snapshot, notes, nr_notes, NULL) },
	{ "host", MEMBER_OBJECT, .members = host_members },
	{ "exits", MEMBER_NUMBER, MEMBER_DERIVED, AT(snapshot, exits) },
	{ "vms", MEMBER_LIST, ITEMS(snapshot, vms, nr_vms, vm_members) },
	{ 0 }
};
/* clang-format on */

const struct member *member_find(const struct member *table, const char *name)
{
	for_each_member(member, table) {
		if (!strcmp(member->name, name))
			return member;
	}
	return NULL;
}

uint64_t member_number(const struct member *member, const void *owner)
{
	const void *place = member_place(member, owner);

	if (member->type == MEMBER_ID)
		return *(const int32_t *)place < 0 ? UNKNOWN : *(const uint32_t *)place;
	if (member->size == sizeof(uint64_t))
		return *(const uint64_t *)place;
	return member->size == sizeof(bool) ? *(const bool *)place : *(const uint32_t *)place;
}

static uint64_t absent_number(const struct member *member)
{
	return member->flags & MEMBER_AT_LEAST ? member->least : UNKNOWN;
}

static inline void store_number(const struct member *member, void *owner, uint64_t number)
{
	void *place = member_place(member, owner);

	if (member->size == sizeof(uint64_t))
		*(uint64_t *)place = number;
	else if (member->size == sizeof(bool))
		*(bool *)place = number;
	else
		*(uint32_t *)place = number;
}

bool member_set_number(const struct member *member, void *owner, uint64_t number)
{
	uint64_t most = member->size == sizeof(uint64_t) ? UNKNOWN - 1
			: member->type == MEMBER_ID      ? INT32_MAX
							 : SMALL_NUMBER_MAX;
	bool fits = number >= member->least && number <= most;

	store_number(member, owner, fits ? number : absent_number(member));
	return fits || number == UNKNOWN;
}

const char *member_text(const struct member *member, const void *owner)
{
	const char *place = member_place(member, owner);

	if (member->type == MEMBER_TEXT)
		return *place ? place : NULL;
	return member->type == MEMBER_WORD ? member->word(place)
					   : *(char **)member_place(member, owner);
}

bool member_set_text(const struct member *member, void *owner, const char *text)
{
	void *place = member_place(member, owner);

	if (member->type == MEMBER_WORD)
		return member->parse(text, place);
	if (member->type == MEMBER_TEXT) {
		size_t length = text ? strnlen(text, member->size - 1) : 0;

		*(char *)mempcpy(place, text ? text : "", length) = '\0';
	} else {
		free(*(char **)place);
		*(char **)place = text ? xstrdup(text) : NULL;
	}
	return true;
}

bool member_is_absent(const struct member *member, const void *owner)
{
	if (member->type <= MEMBER_TIME)
		return member_number(member, owner) == absent_number(member);
	if (member->type <= MEMBER_WORD)
		return !member_text(member, owner);
	if (member->type != MEMBER_OBJECT)
		return member->item_size && !member_length(member, owner);
	for_each_member(part, member->members) {
		if (!member_is_absent(part, owner))
			return false;
	}
	return true;
}

void members_clear(const struct member *table, void *owner)
{
	for_each_member(member, table) {
		if (member->type <= MEMBER_TIME && !(member->flags & MEMBER_DERIVED))
			store_number(member, owner, absent_number(member));
		else if (member->type == MEMBER_WORD)
			member_set_text(member, owner, NULL);
		else if (member->type == MEMBER_OBJECT)
			members_clear(member->members, owner);
	}
}

static size_t *length_of(const struct member *member, const void *owner)
{
	return (size_t *)(void *)((char *)owner + member->count_offset);
}

size_t member_length(const struct member *member, const void *owner)
{
	return *length_of(member, owner);
}

void *member_item(const struct member *member, const void *owner, size_t index)
{
	char *items;

	memcpy(&items, member_place(member, owner), sizeof(items));
	return items + index * member->item_size;
}

void *member_begin_item(const struct member *member, void *owner, union item_room *room)
{
	size_t *length = length_of(member, owner);
	void *item, *items;

	if (member->add) {
		assert(member->item_size <= sizeof(*room));
		item = memset(room, 0, member->item_size);
	} else {
		memcpy(&items, member_place(member, owner), sizeof(items));
		items = xgrow(items, *length, member->item_size);
		memcpy(member_place(member, owner), &items, sizeof(items));
		item = member_item(member, owner, (*length)++);
	}
	members_clear(member->members, item);
	return item;
}

void member_end_item(const struct member *member, void *owner, void *item)
{
	if (member->add)
		member->add(owner, item);
}
