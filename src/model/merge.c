// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "model/history.h"
#include "model/merge.h"

/* The start time of the VM that stands for ended ones. One that only lacks a pid has UNKNOWN. */
#define ENDED_STARTED 0

/* Threads that come and go with no id must not fill a total either. */
#define ENDED_VCPUS_PER_VM 1024

bool vm_stands_for_ended(const struct vm *vm)
{
	return vm->pid == UNKNOWN_ID && vm->started == ENDED_STARTED;
}

/* Appends to @all each of the runs' filters in @more that it does not have yet. */
static void add_filters(char *all, size_t size, const char *more)
{
	for (size_t length; *more; more += length + strspn(more + length, "; ")) {
		size_t used = strlen(all);
		bool has = false;

		length = strstr(more, "; ") ? (size_t)(strstr(more, "; ") - more) : strlen(more);
		for (const char *at = all; at && !has; at = strstr(at, "; ")) {
			at += strspn(at, "; ");
			has = !strncmp(at, more, length) && (!at[length] || at[length] == ';');
		}
		if (!has && snprintf(all + used, size - used, "%s%.*s", used ? "; " : "",
				     (int)length, more) >= (int)(size - used))
			memcpy(all + size - 4, "...", 4);
	}
}

static const char *first_run_of(const struct snapshot *snapshot)
{
	return snapshot->first_run[0] ? snapshot->first_run : snapshot->run;
}

/* It stands in for a damaged interval, and has only its notes and its loss to add. */
static bool is_void(const struct snapshot *snapshot)
{
	return !snapshot->interval_ns && !snapshot->nr_vms && !snapshot->run[0];
}

static struct snapshot *begin_sum(const struct snapshot *earlier, const struct snapshot *later)
{
	struct snapshot *sum;

	if (earlier && is_void(later) && !is_void(earlier))
		return begin_sum(later, earlier);
	sum = snapshot_new_like(later);
	if (!earlier)
		return sum;
	sum->interval_ns += earlier->interval_ns;
	sum->interrupts_ns += earlier->interrupts_ns;
	sum->lost = add_known(sum->lost, earlier->lost);
	for (size_t i = 0; i < earlier->nr_notes; i++)
		snapshot_add_note(sum, earlier->note_codes[i], earlier->notes[i]);
	if (is_void(earlier))
		return sum;
	if (sum->host.mode == MODE_UNKNOWN)
		sum->host.mode = earlier->host.mode;
	sum->nr_runs += earlier->nr_runs - !strcmp(earlier->run, first_run_of(later));
	snprintf(sum->first_run, sizeof(sum->first_run), "%s", first_run_of(earlier));
	memcpy(sum->filters, earlier->filters, sizeof(sum->filters));
	add_filters(sum->filters, sizeof(sum->filters), later->filters);
	/* Within a run, the counters that are on now are those to show. */
	for (size_t i = 0; sum->nr_runs > 1 && i < earlier->nr_counter_keys; i++)
		snapshot_add_counter_key(sum, earlier->counter_keys[i]);
	if (earlier->detail != later->detail || earlier->slower_than_ns != later->slower_than_ns)
		snapshot_add_note(
			sum, "mixed-detail",
			_("These runs differ in --detail or --slower-than, so some figures cover only a part of the time."));
	if (*earlier->host.name && *later->host.name &&
	    strcmp(earlier->host.name, later->host.name) != 0)
		snapshot_add_note(
			sum, "mixed-hosts",
			_("These runs are from several hosts, and are added up as if one followed the other."));
	sum->detail = earlier->detail > later->detail ? earlier->detail : later->detail;
	return sum;
}

void vm_fold_vcpus(struct vm *into, const struct vm *vm)
{
	struct count_table table = { 0 };
	struct vcpu *folded;

	if (!vm->nr_vcpus)
		return;
	folded = vm_add_vcpu(into, UNKNOWN_ID, UNKNOWN_ID);
	folded->weight = 0;
	vm_for_each_vcpu(vcpu, vm) {
		struct vcpu rest = *vcpu;

		memset(rest.rows, 0, sizeof(rest.rows));
		vcpu_add_numbers(folded, &rest);
		folded->weight += vcpu->weight;
		folded->cpu = UNKNOWN_ID;
	}
	/* One pass over all the rows, instead of a new sum for each vCPU. */
	for_each_dimension(id) {
		vm_for_each_vcpu(vcpu, vm)
			count_table_add_rows(&table, vcpu->rows[id]);
		folded->rows[id] = count_table_take(&table, id);
	}
}

/* The vCPUs of @vm were absent for @ns more. Joining one with its other entry takes that back. */
static void add_absence(struct vm *vm, uint64_t ns)
{
	vm_for_each_vcpu(vcpu, vm)
		vcpu->absent_ns += ns * vcpu->weight;
}

/* Appends the VMs of @part, and drops the reference to it. They are copied only if it is shared. */
static void take_vms(struct snapshot *sum, struct snapshot *part)
{
	size_t first = sum->nr_vms;

	if (atomic_load(&part->references) > 1) {
		snapshot_for_each_vm(vm, part)
			snapshot_copy_vm(sum, vm);
	} else if (!sum->vms) {
		sum->vms = part->vms;
		sum->nr_vms = part->nr_vms;
		part->vms = NULL;
		part->nr_vms = 0;
	} else {
		snapshot_for_each_vm(vm, part)
			*ARRAY_APPEND(sum->vms, sum->nr_vms) = *vm;
		part->nr_vms = 0;
	}
	for (size_t i = first; i < sum->nr_vms; i++)
		add_absence(&sum->vms[i], sum->interval_ns - part->interval_ns);
	snapshot_unref(part);
}

static bool have_same_vcpus(const struct vm *a, const struct vm *b)
{
	if (a->nr_vcpus != b->nr_vcpus)
		return false;
	for (size_t i = 0; i < a->nr_vcpus; i++) {
		if (a->vcpus[i].id != b->vcpus[i].id || a->vcpus[i].tid != b->vcpus[i].tid)
			return false;
	}
	return true;
}

/* As a rule a VM goes on unchanged, and is added in place. Any other is appended, to be joined. */
static void add_vms(struct snapshot *sum, const struct snapshot *later)
{
	const struct vm **changed = xcalloc(later->nr_vms, sizeof(*changed));
	uint64_t before_ns = sum->interval_ns - later->interval_ns;
	size_t nr_changed = 0;

	snapshot_for_each_vm(vm, later) {
		struct vm *known = snapshot_find_vm(sum, vm->pid, vm->started, vm->number);

		snapshot_prefetch(later, vm);
		if (known)
			snapshot_prefetch(sum, known);
		if (!known || !have_same_vcpus(known, vm)) {
			changed[nr_changed++] = vm;
			continue;
		}
		vm_add_header(known, vm);
		for (size_t i = 0; i < vm->nr_vcpus; i++) {
			known->vcpus[i].absent_ns += before_ns * vm->vcpus[i].weight;
			vcpu_join(&known->vcpus[i], &vm->vcpus[i], sum->interval_ns);
		}
	}
	for (size_t i = 0; i < nr_changed; i++)
		add_absence(snapshot_copy_vm(sum, changed[i]), before_ns);
	free(changed);
}

static void settle_vm(struct vm *vm)
{
	vm_for_each_vcpu(vcpu, vm)
		vcpu_settle(vcpu);
}

/* Moves to @ended the vCPUs of @vm that have no lasting id, and that @now lacks. */
static void take_ended_vcpus(struct vm *ended, struct vm *vm, const struct vm *now)
{
	size_t kept = 0;

	vm_for_each_vcpu(vcpu, vm) {
		bool lasts = vm->pid != UNKNOWN_ID && vcpu->id != UNKNOWN_ID;

		if (lasts || vm_find_vcpu(now, vcpu->id, vcpu->tid))
			vm->vcpus[kept++] = *vcpu;
		else
			*ARRAY_APPEND(ended->vcpus, ended->nr_vcpus) = *vcpu;
	}
	vm->nr_vcpus = kept;
	vm->owned = now->owned;
}

static void take_ended_vm(struct vm *ended, struct vm *vm)
{
	vm_add_header(ended, &(struct vm){ .other_threads = vm->other_threads });
	vm_for_each_vcpu(vcpu, vm)
		*ARRAY_APPEND(ended->vcpus, ended->nr_vcpus) = *vcpu;
	vm->nr_vcpus = 0;
	vm_release(vm);
	*vm = (struct vm){ .pid = UNKNOWN_ID, .started = ENDED_STARTED };
}

static int newest_first(const void *left, const void *right)
{
	const struct vm *a = *(struct vm *const *)left, *b = *(struct vm *const *)right;

	return a->started != b->started ? COMPARE(b->started, a->started) : COMPARE(b->pid, a->pid);
}

/* Folds what @latest, the last interval of @sum, shows to have ended, as far as there is too much.
 */
static void fold_ended(struct snapshot *sum, const struct snapshot *latest, size_t max_ended)
{
	struct vm **gone = xcalloc(sum->nr_vms, sizeof(*gone));
	size_t nr_gone = 0, kept = 0;
	struct vm ended = { 0 };

	snapshot_for_each_vm(vm, sum) {
		const struct vm *now = snapshot_find_vm(latest, vm->pid, vm->started, vm->number);

		if (!now)
			settle_vm(vm);
		if (!now && !vm_stands_for_ended(vm))
			gone[nr_gone++] = vm;
		else if (now && vm->nr_vcpus > now->nr_vcpus + ENDED_VCPUS_PER_VM)
			take_ended_vcpus(&ended, vm, now);
	}
	if (nr_gone > max_ended)
		qsort(gone, nr_gone, sizeof(*gone), newest_first);
	for (size_t i = max_ended; i < nr_gone; i++)
		take_ended_vm(&ended, gone[i]);
	if (nr_gone > max_ended || ended.nr_vcpus) {
		snapshot_for_each_vm(vm, sum) {
			if (vm_stands_for_ended(vm))
				take_ended_vm(&ended, vm);
			else
				sum->vms[kept++] = *vm;
		}
		sum->nr_vms = kept;
		if (ended.nr_vcpus) {
			struct vm *vm = snapshot_add_vm(sum, UNKNOWN_ID, ENDED_STARTED, ENDED_VMS);

			vm_add_header(vm, &ended);
			settle_vm(&ended);
			vm_fold_vcpus(vm, &ended);
		}
		snapshot_order(sum);
	}
	vm_release(&ended);
	free(gone);
}

static void add_deferred(struct snapshot **total, const struct snapshot *next, size_t max_ended)
{
	struct snapshot *sum = begin_sum(*total, next);

	if (*total)
		take_vms(sum, *total);
	add_vms(sum, next);
	snapshot_order(sum);
	fold_ended(sum, next, max_ended);
	*total = sum;
}

void snapshot_accumulate(struct snapshot **total, const struct snapshot *next, size_t max_ended)
{
	add_deferred(total, next, max_ended);
	snapshot_finish(*total);
}

/* Settles each vCPU in one of every @turns calls. */
static void settle_in_turn(struct snapshot *sum, size_t turn, size_t turns)
{
	snapshot_for_each_vm(vm, sum) {
		for (size_t i = (turn + vm->pid) % turns; i < vm->nr_vcpus; i += turns)
			vcpu_settle(&vm->vcpus[i]);
	}
}

void snapshot_defer(struct snapshot **total, const struct snapshot *next, size_t max_ended,
		    size_t turn)
{
	add_deferred(total, next, max_ended);
	/* At this pace, a total never holds rows that the history has dropped. */
	settle_in_turn(*total, turn, HISTORY_MIN);
}

/* Adding to a sum takes time by its VMs, so it waits until there is enough to add. */
static bool is_worth_adding(const struct snapshot *part, const struct snapshot *sum)
{
	return 2 * part->nr_vms + 4 >= sum->nr_vms;
}

/* Only which VMs and vCPUs @snapshot has. */
static struct snapshot *outline_of(const struct snapshot *snapshot)
{
	struct snapshot *outline = snapshot_new();

	snapshot_for_each_vm(vm, snapshot) {
		struct vm *copy = snapshot_add_vm(outline, vm->pid, vm->started, NULL);

		copy->number = vm->number;
		copy->owned = vm->owned;
		vm_for_each_vcpu(vcpu, vm)
			vm_add_vcpu(copy, vcpu->id, vcpu->tid);
	}
	return outline;
}

static void join_last_parts(struct long_sum *all)
{
	struct snapshot **last = &all->parts[--all->count];
	struct snapshot *sum = begin_sum(last[-1], *last), *outline = outline_of(*last);

	take_vms(sum, last[-1]);
	take_vms(sum, *last);
	snapshot_order(sum);
	fold_ended(sum, outline, ENDED_IN_SUMMARY);
	snapshot_unref(outline);
	last[-1] = sum;
	*last = NULL;
}

void long_sum_add(struct long_sum *sum, const struct snapshot *next)
{
	if (!sum->count || !is_worth_adding(next, sum->parts[sum->count - 1]))
		sum->count++;
	add_deferred(&sum->parts[sum->count - 1], next, ENDED_IN_SUMMARY);
	/* Otherwise a vCPU that seldom exits would keep blocks of many old intervals. */
	settle_in_turn(sum->parts[sum->count - 1], sum->turn++, CHAIN_MAX - 1);
	while (sum->count > 1 &&
	       is_worth_adding(sum->parts[sum->count - 1], sum->parts[sum->count - 2]))
		join_last_parts(sum);
}

struct snapshot *long_sum_take(struct long_sum *sum)
{
	struct snapshot *total;

	while (sum->count > 1)
		join_last_parts(sum);
	total = sum->parts[0];
	if (total)
		snapshot_finish(total);
	*sum = (struct long_sum){ 0 };
	return total;
}
