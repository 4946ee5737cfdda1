// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "format/json_reader.h"
#include "format/json_value.h"
#include "format/member.h"

#define COUNTERS_MAX 1024

static void complain(struct log_line *line, const char *problem)
{
	if (!line->problem[0])
		snprintf(line->problem, sizeof(line->problem), "%s", problem);
}

/* Returns whether all is well. */
static bool check_members(struct log_line *line, const char *bad)
{
	if (bad && !line->problem[0])
		snprintf(line->problem, sizeof(line->problem),
			 _("its member \"%s\" is missing or has a wrong value"), bad);
	return !bad;
}

static void read_hist(struct json_object *pairs, struct hist *hist, const char **bad)
{
	for (size_t i = 0; i < array_length(pairs); i++) {
		struct json_object *pair = json_object_array_get_idx(pairs, i);
		uint64_t low = UNKNOWN, count = UNKNOWN;

		if (json_object_is_type(pair, json_type_array)) {
			low = value_count(json_object_array_get_idx(pair, 0), UNKNOWN, "hist", bad);
			count = value_count(json_object_array_get_idx(pair, 1), UNKNOWN, "hist",
					    bad);
		}
		if (low == UNKNOWN || count == UNKNOWN)
			*bad = "hist";
		else
			hist_add(hist, hist_bucket(low), count);
	}
}

static void read_stats(struct json_object *object, uint64_t set, struct stats *stats,
		       const char **bad)
{
	*stats = STATS_EMPTY;
	for_each_kept_metric(metric) {
		uint64_t *place = metric_place(metric, stats);

		if (!(set & METRIC_BIT(metric->id)) || (metric->of_durations && !stats->timed))
			continue;
		if (metric->merge == MERGE_WIDE_SUM)
			*(struct wide_sum *)place =
				wide_from_real(object_real(object, metric->json, bad));
		else
			*place = known_or(object_count(object, metric->json, bad),
					  metric->zero_if_absent ? 0 : UNKNOWN);
	}
	if (stats->total_ns == UNKNOWN)
		stats->timed = 0;
	else if (stats->halt_ns > stats->total_ns)
		*bad = "halt_ns";
}

/* @reason is NULL for a reason. Returns the name. */
static const char *read_row(struct json_object *object, const char *reason, enum dimension_id id,
			    struct count_table *table, const char **bad)
{
	const char *name = object_string(object, "name", bad);
	struct count_row row = {
		.reason = reason ? reason : name,
		.cause = reason ? name : NULL,
		.esr = reason ? object_hex(object, "esr", bad) : UNKNOWN,
		.key = KEY_OF_TEXT,
	};
	uint8_t packed[HIST_PACKED_MAX];
	struct hist hist = { 0 };

	object_require(object, "name", bad);
	if (dimensions[id].metrics & METRIC_BIT(METRIC_EXITS))
		object_require(object, "exits", bad);
	if (name && !name[0])
		*bad = "name";
	read_stats(object, dimensions[id].metrics, &row.stats, bad);
	if (row.stats.timed)
		read_hist(object_typed(object, "hist", json_type_array, bad), &hist, bad);
	row.hist = hist_pack(&hist, packed);
	hist_release(&hist);
	if (!*bad)
		count_table_add_row(table, &row);
	return name;
}

/* Exits whose reasons were stripped from the line must not read as none. */
static struct packed_rows *read_bare_exits(struct json_object *object, const char **bad)
{
	struct count_row row = { .reason = REASON_UNKNOWN,
				 .stats = STATS_EMPTY,
				 .key = KEY_OF_TEXT };
	struct row_packer packer;

	row_packer_begin(&packer);
	object_require(object, "exits", bad);
	row.stats.exits = known_or(object_count(object, "exits", bad), 0);
	stats_limit(&row.stats, 0);
	if (row.stats.exits)
		row_packer_add(&packer, &row);
	return row_packer_finish(&packer);
}

static struct packed_rows *read_rows(struct json_object *vcpu, enum dimension_id id,
				     const char **bad)
{
	struct json_object *reasons = object_typed(vcpu, dimensions[id].json, json_type_array, bad);
	struct count_table table = { 0 };

	if (!reasons && id == DIM_CAUSE)
		return read_bare_exits(vcpu, bad);
	for (size_t i = 0; i < array_length(reasons) && !*bad; i++) {
		struct json_object *reason = json_object_array_get_idx(reasons, i);
		struct json_object *causes =
			object_typed(reason, dimensions[id].json_members, json_type_array, bad);
		const char *name = read_row(reason, NULL, id, &table, bad);

		for (size_t j = 0; j < array_length(causes) && !*bad; j++)
			read_row(json_object_array_get_idx(causes, j), name, id, &table, bad);
	}
	return count_table_take(&table, id);
}

/* NULL if there is no string there. */
static const char *string_at(struct json_object *array, size_t index)
{
	struct json_object *item = array ? json_object_array_get_idx(array, index) : NULL;

	return json_object_is_type(item, json_type_string) ? json_object_get_string(item) : NULL;
}

static bool lists(struct json_object *array, const char *text)
{
	for (size_t i = 0; i < array_length(array) && i < COUNTERS_MAX; i++) {
		if (string_at(array, i) && !strcmp(string_at(array, i), text))
			return true;
	}
	return false;
}

static void read_counters(struct json_object *object, struct counters *counters, const char **bad)
{
	struct json_object *values = object_typed(object, "pmu", json_type_object, bad);
	struct json_object *covered = object_typed(object, "pmu_exits", json_type_object, bad);
	struct json_object *scaled = object_typed(object, "pmu_scaled", json_type_array, bad);
	struct json_object_iter item;

	if (!values)
		return;
	if (json_object_object_length(values) > COUNTERS_MAX) {
		*bad = "pmu";
		return;
	}
	json_object_object_foreachC(values, item)
	{
		struct json_object *exits = NULL;
		struct counter counter = { .scaled = lists(scaled, item.key) };

		json_object_object_get_ex(covered, item.key, &exits);
		snprintf(counter.key, sizeof(counter.key), "%s", item.key);
		counter.value = value_count(item.val, UNKNOWN, "pmu", bad);
		counter.exits = value_count(exits, UNKNOWN, "pmu_exits", bad);
		counters_add(counters, &counter);
	}
}

static void read_kvm_stats(struct json_object *object, bool levels, struct kvm_stat_list *list,
			   const char **bad)
{
	const char *name = levels ? "gauges" : "counts";
	struct json_object *values = object_typed(object, name, json_type_object, bad);
	struct kvm_stat stat = { .is_level = levels,
				 .span_ns = object_count(object, "span_ns", bad) };
	struct json_object_iter item;

	if (!values)
		return;
	json_object_object_foreachC(values, item)
	{
		snprintf(stat.name, sizeof(stat.name), "%s", item.key);
		stat.value = value_count(item.val, UNKNOWN, name, bad);
		kvm_stat_add_beside(list, &stat);
	}
}

static void read_notes(struct json_object *object, struct snapshot *snapshot, const char **bad)
{
	struct json_object *notes = object_typed(object, "notes", json_type_array, bad);
	struct json_object *codes = object_typed(object, "note_codes", json_type_array, bad);

	for (size_t i = 0; i < array_length(notes) && i < COUNTERS_MAX; i++) {
		if (string_at(notes, i))
			snapshot_add_note(snapshot, string_at(codes, i), string_at(notes, i));
	}
}

static void read_counter_keys(struct json_object *keys, struct snapshot *snapshot)
{
	for (size_t i = 0; i < array_length(keys) && i < COUNTERS_MAX; i++) {
		if (string_at(keys, i))
			snapshot_add_counter_key(snapshot, string_at(keys, i));
	}
}

static void read_members(struct json_object *object, const struct member *table, void *owner,
			 const char **bad);

static void read_list(struct json_object *list, const struct member *member, void *owner,
		      const char **bad)
{
	for (size_t i = 0; i < array_length(list) && !*bad; i++) {
		union item_room room;
		void *item = member_begin_item(member, owner, &room);

		read_members(json_object_array_get_idx(list, i), member->members, item, bad);
		member_end_item(member, owner, item);
	}
}

/* Returns false for a value of the right type that the member cannot hold. */
static bool read_member(struct json_object *object, const struct member *member, void *owner,
			const char **bad)
{
	const char *name = member->name;

	switch (member->type) {
	case MEMBER_NUMBER:
	case MEMBER_ID:
		return member_set_number(member, owner, object_count(object, name, bad));
	case MEMBER_HEX:
		return member_set_number(member, owner, object_hex(object, name, bad));
	case MEMBER_TIME:
		return member_set_number(member, owner, object_time(object, name, bad));
	case MEMBER_TEXT:
	case MEMBER_STRING:
	case MEMBER_WORD:
		return member_set_text(member, owner, object_string(object, name, bad));
	case MEMBER_OBJECT:
		read_members(object_typed(object, name, json_type_object, bad), member->members,
			     owner, bad);
		break;
	case MEMBER_LIST:
		read_list(object_typed(object, name, json_type_array, bad), member, owner, bad);
		break;
	case MEMBER_ROWS:
		for_each_dimension(id)
			((struct vcpu *)owner)->rows[id] = read_rows(object, id, bad);
		break;
	case MEMBER_NOTES:
		read_notes(object, owner, bad);
		break;
	case MEMBER_COUNTER_KEYS:
		read_counter_keys(object_typed(object, name, json_type_array, bad), owner);
		break;
	case MEMBER_COUNTERS:
		read_counters(object, member_place(member, owner), bad);
		break;
	case MEMBER_KVM_STATS:
		for (int levels = 0; levels < 2; levels++)
			read_kvm_stats(object_typed(object, name, json_type_object, bad), levels,
				       member_place(member, owner), bad);
		break;
	}
	return true;
}

static void read_members(struct json_object *object, const struct member *table, void *owner,
			 const char **bad)
{
	for_each_member(member, table) {
		if (member->flags & MEMBER_DERIVED)
			continue;
		if ((!read_member(object, member, owner, bad) ||
		     (member->flags & MEMBER_REQUIRED && member_is_absent(member, owner))) &&
		    !*bad)
			*bad = member->name;
	}
}

/* Returns false if it is left out. */
static bool read_vcpu(struct log_line *line, struct json_object *object, struct vm *vm)
{
	const char *bad = json_object_is_type(object, json_type_object) ? NULL : "vcpus";
	struct vcpu *vcpu = vm_add_vcpu(vm, UNKNOWN_ID, UNKNOWN_ID);

	read_members(object, vcpu_members, vcpu, &bad);
	/* A missing list is empty, and one with room to spare is whole. */
	if (!json_object_object_get_ex(object, "slow_exits", NULL) &&
	    vcpu->lists.nr_slow < SLOW_MAX)
		vcpu->slow_seen = vcpu->lists.nr_slow;
	if (bad)
		vcpu_release(&vm->vcpus[--vm->nr_vcpus]);
	return check_members(line, bad);
}

/* Adds the value to @object if it is wanted, and else passes it. Returns false if it is bad. */
static bool collect(struct log_line *line, struct scanner *scanner, const char *name, bool wanted,
		    struct json_object *object)
{
	struct json_object *value;

	if (!wanted)
		return scanner_skip(scanner);
	if (!scanner_take(scanner, &value))
		return scanner_ok(scanner) && check_members(line, name);
	if (json_object_object_add(object, name, value))
		out_of_memory();
	return true;
}

static struct json_object *new_object(void)
{
	struct json_object *object = json_object_new_object();

	if (!object)
		out_of_memory();
	return object;
}

/* Returns false if any is left out. */
static bool read_vcpus(struct log_line *line, struct scanner *scanner, struct vm *vm)
{
	bool whole = true;

	for (size_t count = 0; scanner_element(scanner, &count);) {
		struct json_object *vcpu;

		if (scanner_take(scanner, &vcpu))
			whole &= read_vcpu(line, vcpu, vm);
		else if (scanner_ok(scanner))
			whole &= check_members(line, "vcpus");
		json_object_put(vcpu);
	}
	return whole;
}

/* One entry for the vCPUs that a VM does not list. Returns false if its exits are not known. */
static bool add_bare_vcpus(struct log_line *line, struct json_object *object, struct vm *vm)
{
	const char *bad = NULL;
	struct packed_rows *rows = read_bare_exits(object, &bad);
	struct vcpu *all;

	if (!check_members(line, bad))
		return false;
	all = vm_add_vcpu(vm, UNKNOWN_ID, UNKNOWN_ID);
	all->rows[DIM_CAUSE] = rows;
	all->weight = max_u64(vm->owned, 1);
	all->slow_seen = UNKNOWN;
	/* The other threads' counts must not pass for those of the whole VM. */
	free(vm->other_threads.items);
	vm->other_threads = (struct counters){ 0 };
	return true;
}

/* Members come in any order, so the VM gets its identity last. A bad one stays unknown. */
static void read_vm(struct log_line *line, struct scanner *scanner)
{
	struct vm *vm = snapshot_add_vm(line->snapshot, UNKNOWN_ID, UNKNOWN, NULL);
	struct json_object *object = new_object();
	const char *bad = NULL;
	bool has_vcpus = false, whole = true;
	char name[32];

	for (size_t count = 0; scanner_member(scanner, &count, name, sizeof(name));) {
		if (strcmp(name, "vcpus") != 0 || scanner_peek(scanner) != '[') {
			collect(line, scanner, name, member_find(vm_members, name), object);
		} else {
			whole &= read_vcpus(line, scanner, vm);
			has_vcpus = true;
		}
	}
	read_members(object, vm_members, vm, &bad);
	check_members(line, bad);
	if (!has_vcpus && scanner_ok(scanner))
		whole = add_bare_vcpus(line, object, vm);
	line->vcpus += vm->nr_vcpus;
	/* With nothing left of its vCPUs, it would read as a VM without exits. */
	if (!vm->nr_vcpus && !(whole && scanner_ok(scanner)))
		vm_release(&line->snapshot->vms[--line->snapshot->nr_vms]);
	json_object_put(object);
}

/* A line without "counters" still says what was counted, in its "pmu" members. */
static void list_counters(struct snapshot *snapshot)
{
	snapshot_for_each_vm(vm, snapshot) {
		vm_for_each_vcpu(vcpu, vm)
			for (size_t i = 0; i < vcpu->counters.count; i++)
				snapshot_add_counter_key(snapshot, vcpu->counters.items[i].key);
	}
}

static bool is_in_header(const char *name)
{
	return member_find(snapshot_members, name) || !strcmp(name, "version") ||
	       !strcmp(name, "note_codes");
}

/* They are only marks in time, since views derive their own. So their members go unchecked. */
static void read_findings(struct log_line *line, struct scanner *scanner)
{
	size_t count = 0;

	while (scanner_element(scanner, &count)) {
		struct json_object *finding = NULL;
		const char *id;

		if (!scanner_take(scanner, &finding))
			continue;
		id = json_object_get_string(json_object_object_get(finding, "finding"));
		finding_set_add(&line->finding_set, id ? id : "",
				json_object_get_int(json_object_object_get(finding, "pid")));
		json_object_put(finding);
	}
	line->findings = count;
}

bool log_line_read(struct log_line *line, struct scanner *scanner, enum line_depth depth)
{
	const bool with_vms = depth == LINE_WHOLE;
	struct json_object *object = new_object();
	bool usable = true, has_vms = false;
	const char *bad = NULL;
	char name[32];

	*line = (struct log_line){ .snapshot = snapshot_new(), .findings = UNKNOWN };
	for (size_t count = 0; scanner_member(scanner, &count, name, sizeof(name));) {
		if (!strcmp(name, "findings") && scanner_peek(scanner) == '[') {
			read_findings(line, scanner);
			continue;
		}
		if (strcmp(name, "vms") != 0 || scanner_peek(scanner) != '[') {
			usable &= collect(line, scanner, name, is_in_header(name), object);
			continue;
		}
		has_vms = true;
		if (depth == LINE_START)
			break;
		for (size_t vms = 0; scanner_element(scanner, &vms);) {
			if (with_vms && scanner_peek(scanner) == '{')
				read_vm(line, scanner);
			else if (scanner_skip(scanner) && with_vms)
				check_members(line, "vms");
		}
	}
	line->exits = object_count(object, "exits", &(const char *){ NULL });
	line->version = object_count(object, "version", &bad);
	if (!line->version || line->version > LOG_VERSION)
		bad = "version";
	read_members(object, snapshot_members, line->snapshot, &bad);
	if (!line->snapshot->nr_counter_keys)
		list_counters(line->snapshot);
	json_object_put(object);

	if (scanner->problem)
		complain(line, scanner->problem);
	return scanner_ok(scanner) && check_members(line, bad || has_vms ? bad : "vms") && usable;
}
