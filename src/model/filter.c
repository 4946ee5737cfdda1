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

bool filter_wants_name(const struct filter *filter, const char *name)
{
	/* A name with '[' or '\' in it can be given as it is. */
	return !filter->guest ||
	       (name && (!strcmp(filter->guest, name) || !fnmatch(filter->guest, name, 0)));
}

static bool wants_pid(const struct filter *filter, const struct vm *vm)
{
	if (!filter->nr_pids || listed(filter->pids, filter->nr_pids, vm->pid))
		return true;
	vm_for_each_vcpu(vcpu, vm) {
		if (listed(filter->pids, filter->nr_pids, vcpu->tid))
			return true;
	}
	return false;
}

/* What is left out for lack of a name or an id may be what was asked for: @result gets a note. */
static bool wants_vm(const struct filter *filter, const struct vm *vm, struct snapshot *result)
{
	bool by_name = filter_wants_name(filter, vm->name), by_pid = wants_pid(filter, vm);

	if ((!by_name && vm->name && !vm_stands_for_ended(vm)) ||
	    (!by_pid && vm->pid != UNKNOWN_ID))
		return false;
	if (!by_name && vm->exits)
		snapshot_add_note(
			result,
			_("-g leaves out the exits of VMs whose names are not known, as in a trace.dat."));
	if (!by_pid && vm->exits)
		snapshot_add_note(
			result,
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
	return !fnmatch(filter->reason, reason, FNM_CASEFOLD);
}

static void keep_reasons(const struct filter *filter, struct vcpu *vcpu, struct snapshot *result,
			 struct tally_set *scratch)
{
	bool wanted = false;
	size_t kept = 0;

	tallies_for_each(cursor, vcpu->tallies) {
		if (!cursor.tally.cause)
			wanted = wants_reason(filter, cursor.tally.reason);
		if (wanted)
			tally_set_add(scratch, &cursor.tally);
		else if (!strcmp(cursor.tally.reason, REASON_UNKNOWN))
			snapshot_add_note(
				result,
				_("--reason leaves out the exits whose reasons the log does not tell."));
	}
	tallies_unref(vcpu->tallies);
	vcpu->tallies = tally_set_pack(scratch);

	for (size_t i = 0; i < vcpu->nr_slow; i++) {
		if (wants_reason(filter, vcpu->slow[i].reason))
			vcpu->slow[kept++] = vcpu->slow[i];
	}
	/* The reasons of those that were not kept are not known. */
	vcpu->slow_seen = vcpu->tallies && vcpu->slow_seen > vcpu->nr_slow ? UNKNOWN : kept;
	vcpu->nr_slow = kept;
}

static void filter_vm(const struct filter *filter, const struct vm *vm, struct snapshot *result,
		      struct tally_set *scratch)
{
	struct vm chosen = { 0 }, *copy;

	vm_for_each_vcpu(vcpu, vm) {
		struct vcpu *kept;

		if (filter->nr_vcpu_ids && vcpu->id == UNKNOWN_ID && vcpu->exits)
			snapshot_add_note(
				result,
				_("--vcpu leaves out the exits of vCPUs whose ids are not known, as in a log of --per-vm."));
		if (!wants_vcpu(filter, vm, vcpu))
			continue;
		kept = vm_copy_vcpu(&chosen, vcpu);
		if (filter->reason)
			keep_reasons(filter, kept, result, scratch);
	}
	if (filter->nr_vcpu_ids && !chosen.nr_vcpus)
		return;
	copy = snapshot_add_vm(result, vm->pid, vm->started, NULL);
	vm_absorb_header(copy, vm);
	if (filter->per_vm) {
		vm_fold_vcpus(copy, &chosen, scratch);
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
	if (filter->per_vm && !strstr(snapshot->filters, "--per-vm"))
		note_option(snapshot, " --per-vm");
}

struct snapshot *filter_apply(const struct filter *filter, struct snapshot *snapshot)
{
	struct tally_set *scratch;
	struct snapshot *result;

	if (!filter->nr_pids && !filter->nr_vcpu_ids && !filter->guest && !filter->reason &&
	    !filter->per_vm)
		return snapshot_ref(snapshot);
	result = snapshot_new_like(snapshot);
	note_filter(filter, result);
	scratch = tally_set_new();
	snapshot_for_each_vm(vm, snapshot) {
		if (wants_vm(filter, vm, result))
			filter_vm(filter, vm, result, scratch);
	}
	tally_set_free(scratch);
	snapshot_seal(result);
	return result;
}
