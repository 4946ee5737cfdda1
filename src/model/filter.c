// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/nls.h"
#include "model/filter.h"
#include "model/merge.h"

static bool listed(const int32_t *ids, size_t count, int32_t id)
{
	for (size_t i = 0; i < count; i++) {
		if (ids[i] == id)
			return true;
	}
	return false;
}

/* A name with '[' or '\' in it can be given as it is. */
static bool matches(const char *glob, const char *name, int flags)
{
	return name && (!strcmp(glob, name) || !fnmatch(glob, name, flags));
}

bool filter_wants_name(const struct filter *filter, const char *name, const struct aliases *aliases)
{
	bool wanted = !filter->guest || matches(filter->guest, name, 0);

	for (enum alias alias = 0; !wanted && aliases && alias < NR_ALIASES; alias++)
		wanted = matches(filter->guest, aliases->texts[alias],
				 alias == ALIAS_UUID ? FNM_CASEFOLD : 0);
	return wanted;
}

static bool has_thread(const struct vm *vm, int32_t tid)
{
	vm_for_each_vcpu(vcpu, vm) {
		if (vcpu->tid == tid)
			return true;
	}
	return false;
}

/* How many of the ids of -p are threads of @vm. */
static size_t listed_threads(const struct filter *filter, const struct vm *vm)
{
	size_t count = 0;

	for (size_t i = 0; i < filter->nr_pids; i++)
		count += has_thread(vm, filter->pids[i]);
	return count;
}

/* What is left out for lack of a name or an id may be what was asked for: @result gets a note. */
static bool wants_vm(const struct filter *filter, const struct vm *vm, struct snapshot *result)
{
	size_t nr_threads = listed_threads(filter, vm);
	bool by_pid =
		!filter->nr_pids || nr_threads || listed(filter->pids, filter->nr_pids, vm->pid);
	bool by_name = filter_wants_name(filter, vm->name, &vm->aliases);
	/* A perf.data has only the name of the process. */
	bool names_guest = vm->name && !vm_stands_for_ended(vm) &&
			   strcmp(result->host.source, "perf.data") != 0;

	if ((!by_name && names_guest) || (!by_pid && vm->pid != UNKNOWN_ID))
		return false;
	if (!by_name && vm->exits)
		snapshot_add_note(
			result, "filter-name",
			_("-g leaves out the exits of guests whose names are not known, as in a trace.dat or perf.data."));
	if (vm->pid == UNKNOWN_ID && nr_threads < filter->nr_pids && vm->exits)
		snapshot_add_note(
			result, "filter-pid",
			_("-p leaves out the exits of VMs whose pids are not known; in a trace.dat, give thread ids."));
	return by_name && by_pid;
}

static bool wants_vcpu(const struct filter *filter, const struct vm *vm, const struct vcpu *vcpu)
{
	/* Threads under the VM without a pid need not be of one process. */
	if (vm->pid == UNKNOWN_ID && filter->nr_pids &&
	    !listed(filter->pids, filter->nr_pids, vcpu->tid))
		return false;
	return !filter->nr_vcpu_ids || listed(filter->vcpu_ids, filter->nr_vcpu_ids, vcpu->id);
}

static bool wants_reason(const struct filter *filter, const char *reason)
{
	return !filter->reason || !fnmatch(filter->reason, reason, FNM_CASEFOLD);
}

static bool wants_cause(const struct filter *filter, const char *cause)
{
	return !filter->cause || (*cause && (!strcasecmp(filter->cause, cause) ||
					     !fnmatch(filter->cause, cause, FNM_CASEFOLD)));
}

/* Each reason becomes the sum of its chosen causes. */
static void keep_causes(const struct filter *filter, struct packed_rows **rows,
			struct snapshot *result)
{
	struct count_table chosen = { 0 };

	packed_rows_for_each(cursor, *rows) {
		struct count_row row = cursor.row;

		if (row.cause && wants_cause(filter, row.cause)) {
			count_table_add_row(&chosen, &row);
			row.cause = NULL;
			row.key = KEY_OF_TEXT;
			count_table_add_row(&chosen, &row);
		} else if (row.cause ? !strcmp(row.cause, CAUSE_OTHER)
				     : result->detail < DETAIL_CAUSES) {
			snapshot_add_note(
				result, "filter-cause",
				_("--cause leaves out the exits whose causes were not kept."));
		}
	}
	packed_rows_unref(*rows);
	*rows = count_table_take(&chosen, DIM_CAUSE);
}

static bool has_reason(const struct packed_rows *rows, const char *reason)
{
	packed_rows_skim_each(cursor, rows) {
		if (!strcmp(cursor.row.reason, reason))
			return true;
	}
	return false;
}

/* Other dimensions are not counted by cause: they keep each reason that has a chosen one. */
static void keep_rows(const struct filter *filter, struct vcpu *vcpu, enum dimension_id id,
		      struct snapshot *result)
{
	struct packed_rows **rows = &vcpu->rows[id];
	struct row_packer packer;
	bool wanted = false;

	row_packer_begin(&packer);
	packed_rows_for_each(cursor, *rows) {
		if (!cursor.row.cause)
			wanted = wants_reason(filter, cursor.row.reason) &&
				 (!filter->cause || id == DIM_CAUSE ||
				  has_reason(vcpu->rows[DIM_CAUSE], cursor.row.reason));
		if (wanted)
			row_packer_add(&packer, &cursor.row);
		else if (filter->reason && !strcmp(cursor.row.reason, REASON_UNKNOWN))
			snapshot_add_note(
				result, "filter-reason",
				_("--reason leaves out the exits whose reasons the log does not tell."));
	}
	packed_rows_unref(*rows);
	*rows = row_packer_finish(&packer);
}

static bool wants_exit(const struct filter *filter, const struct exit_record *exit)
{
	return wants_reason(filter, exit->reason) && wants_cause(filter, exit->cause);
}

static void keep_reasons(const struct filter *filter, struct vcpu *vcpu, struct snapshot *result)
{
	size_t kept = 0;

	for_each_dimension(id) {
		if (dimensions[id].by_reason)
			keep_rows(filter, vcpu, id, result);
		if (id == DIM_CAUSE && filter->cause)
			keep_causes(filter, &vcpu->rows[id], result);
	}
	for (size_t i = 0; i < vcpu->lists.nr_slow; i++) {
		if (wants_exit(filter, &vcpu->lists.slow[i]))
			vcpu->lists.slow[kept++] = vcpu->lists.slow[i];
	}
	/* The reasons of those that were not kept are not known. */
	vcpu->slow_seen =
		vcpu->rows[DIM_CAUSE] && vcpu->slow_seen > vcpu->lists.nr_slow ? UNKNOWN : kept;
	vcpu->lists.nr_slow = kept;
	kept = 0;
	for (size_t i = 0; i < vcpu->lists.nr_last; i++) {
		if (wants_exit(filter, &vcpu->lists.last[i]))
			vcpu->lists.last[kept++] = vcpu->lists.last[i];
	}
	vcpu->lists.nr_last = kept;
}

static void filter_vm(const struct filter *filter, const struct vm *vm, struct snapshot *result)
{
	struct vm chosen = { 0 }, *copy;

	vm_for_each_vcpu(vcpu, vm) {
		struct vcpu *kept;

		if (filter->nr_vcpu_ids && vcpu->id == UNKNOWN_ID && vcpu->exits)
			snapshot_add_note(
				result, "filter-vcpu",
				_("--vcpu leaves out the exits of vCPUs whose ids are not known, as in a log of --per-vm."));
		if (!wants_vcpu(filter, vm, vcpu))
			continue;
		kept = vm_copy_vcpu(&chosen, vcpu);
		if (filter->reason || filter->cause)
			keep_reasons(filter, kept, result);
	}
	if (filter->nr_vcpu_ids && !chosen.nr_vcpus)
		return;
	copy = snapshot_add_vm_like(result, vm);
	if (filter->per_vm) {
		vm_fold_vcpus(copy, &chosen);
		vm_release(&chosen);
	} else {
		copy->vcpus = chosen.vcpus;
		copy->nr_vcpus = chosen.nr_vcpus;
	}
}

PRINTF_LIKE(2, 3) static void note_option(struct snapshot *snapshot, const char *format, ...)
{
	size_t used = strlen(snapshot->filters);
	va_list args;

	if (!used && *format == ' ')
		format++;
	va_start(args, format);
	vsnprintf(snapshot->filters + used, sizeof(snapshot->filters) - used, format, args);
	va_end(args);
}

static void note_filter(const struct filter *filter, struct snapshot *snapshot)
{
	for (size_t i = 0; i < filter->nr_pids; i++)
		note_option(snapshot, i ? ",%d" : " -p %d", filter->pids[i]);
	if (filter->guest)
		note_option(snapshot, " -g %s", filter->guest);
	for (size_t i = 0; i < filter->nr_vcpu_ids; i++)
		note_option(snapshot, i ? ",%d" : " --vcpu %d", filter->vcpu_ids[i]);
	if (filter->reason)
		note_option(snapshot, " --reason %s", filter->reason);
	if (filter->cause)
		note_option(snapshot, " --cause %s", filter->cause);
	if (filter->per_vm && !strstr(snapshot->filters, "--per-vm"))
		note_option(snapshot, " --per-vm");
}

struct snapshot *filter_apply(const struct filter *filter, struct snapshot *snapshot)
{
	struct snapshot *result;

	if (!filter->nr_pids && !filter->nr_vcpu_ids && !filter->guest && !filter->reason &&
	    !filter->cause && !filter->per_vm)
		return snapshot_ref(snapshot);
	result = snapshot_new_like(snapshot);
	note_filter(filter, result);
	snapshot_for_each_vm(vm, snapshot) {
		if (wants_vm(filter, vm, result))
			filter_vm(filter, vm, result);
	}
	snapshot_finish(result);
	return result;
}
