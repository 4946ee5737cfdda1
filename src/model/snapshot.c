// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "model/snapshot.h"

/* A run of weeks must not collect notes without end. */
#define NOTES_MAX 32
/* Each key makes columns, and a log can name any number. */
#define COUNTER_KEYS_MAX 256

const char *time_part_name(enum time_part part)
{
	static const char *const names[TIME_PARTS] = {
		[TIME_GUEST] = "guest",     [TIME_HOST] = "host",   [TIME_VMM] = "vmm",
		[TIME_POLL] = "poll",       [TIME_SLEEP] = "sleep", [TIME_WAIT] = "wait",
		[TIME_UNKNOWN] = "unknown",
	};

	return names[part];
}

static struct counter *find_counter(const struct counters *counters, const char *key)
{
	for (size_t i = 0; i < counters->count; i++) {
		if (!strcmp(counters->items[i].key, key))
			return &counters->items[i];
	}
	return NULL;
}

const struct counter *counters_find(const struct counters *counters, const char *key)
{
	return find_counter(counters, key);
}

void counters_add(struct counters *counters, const struct counter *counter)
{
	struct counter *sum = find_counter(counters, counter->key);

	if (!sum) {
		*ARRAY_APPEND(counters->items, counters->count) = *counter;
	} else if (sum->value != UNKNOWN && counter->value != UNKNOWN) {
		sum->value += counter->value;
		sum->exits = add_known(sum->exits, counter->exits);
		sum->scaled |= counter->scaled;
	} else if (sum->value != counter->value) {
		/* The known part stands with its own exits, but for the whole it is an estimate. */
		if (sum->value == UNKNOWN)
			*sum = *counter;
		sum->scaled = true;
	}
}

static void counters_add_all(struct counters *sum, const struct counters *part)
{
	for (size_t i = 0; i < part->count; i++)
		counters_add(sum, &part->items[i]);
}

struct snapshot *snapshot_new(void)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));

	atomic_init(&snapshot->references, 1);
	snapshot->wall_ns = UNKNOWN;
	snapshot->nr_runs = 1;
	return snapshot;
}

struct snapshot *snapshot_new_like(const struct snapshot *model)
{
	struct snapshot *snapshot = snapshot_new();

	snapshot->host = model->host;
	memcpy(snapshot->run, model->run, sizeof(snapshot->run));
	memcpy(snapshot->filters, model->filters, sizeof(snapshot->filters));
	snapshot->nr_runs = model->nr_runs;
	memcpy(snapshot->first_run, model->first_run, sizeof(snapshot->first_run));
	snapshot->is_summary = model->is_summary;
	snapshot->steps_back = model->steps_back;
	snapshot->wall_ns = model->wall_ns;
	snapshot->elapsed_ns = model->elapsed_ns;
	snapshot->interval_ns = model->interval_ns;
	snapshot->interrupts_ns = model->interrupts_ns;
	snapshot->lost = model->lost;
	snapshot->detail = model->detail;
	snapshot->slower_than_ns = model->slower_than_ns;
	for (size_t i = 0; i < model->nr_notes; i++)
		snapshot_add_note(snapshot, model->note_codes[i], model->notes[i]);
	for (size_t i = 0; i < model->nr_counter_keys; i++)
		snapshot_add_counter_key(snapshot, model->counter_keys[i]);
	return snapshot;
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
	if (snapshot)
		atomic_fetch_add(&snapshot->references, 1);
	return snapshot;
}

void snapshot_prefetch(const struct snapshot *snapshot, const struct vm *vm)
{
	const struct vm *near = vm + 1, *far = vm + 3;

	if (snapshot->vms + snapshot->nr_vms - vm <= 3)
		return;
	__builtin_prefetch(far->name);
	prefetch_bytes(far->vcpus, min_u64(far->nr_vcpus, 16) * sizeof(*far->vcpus));
	for (size_t i = 0; i < min_u64(near->nr_vcpus, 16); i++) {
		const struct vcpu *vcpu = &near->vcpus[i];

		for_each_dimension(id) {
			if (vcpu->rows[id])
				__builtin_prefetch(vcpu->rows[id]);
		}
		__builtin_prefetch(vcpu->lists.cpus);
	}
}

void vcpu_release(struct vcpu *vcpu)
{
	for_each_dimension(id)
		packed_rows_unref(vcpu->rows[id]);
	lists_release(&vcpu->lists);
	free(vcpu->counters.items);
}

void vm_release(struct vm *vm)
{
	vm_for_each_vcpu(vcpu, vm)
		vcpu_release(vcpu);
	free(vm->vcpus);
	free(vm->name);
	aliases_release(&vm->aliases);
	free(vm->other_threads.items);
	free(vm->stats.items);
}

void snapshot_unref(struct snapshot *snapshot)
{
	if (!snapshot || atomic_fetch_sub(&snapshot->references, 1) != 1)
		return;
	snapshot_for_each_vm(vm, snapshot) {
		snapshot_prefetch(snapshot, vm);
		vm_release(vm);
	}
	for (size_t i = 0; i < snapshot->nr_notes; i++) {
		free(snapshot->notes[i]);
		free(snapshot->note_codes[i]);
	}
	free(snapshot->note_codes);
	free(snapshot->notes);
	for (size_t i = 0; i < snapshot->nr_counter_keys; i++)
		free(snapshot->counter_keys[i]);
	free(snapshot->counter_keys);
	free(snapshot->vms);
	free(snapshot);
}

struct vm *snapshot_add_vm(struct snapshot *snapshot, int32_t pid, uint64_t started,
			   const char *name)
{
	struct vm *vm = ARRAY_APPEND(snapshot->vms, snapshot->nr_vms);

	vm->pid = pid;
	vm->started = started;
	vm->name = name ? xstrdup(name) : NULL;
	return vm;
}

struct vcpu *vm_add_vcpu(struct vm *vm, int32_t id, int32_t tid)
{
	struct vcpu *vcpu = ARRAY_APPEND(vm->vcpus, vm->nr_vcpus);

	vcpu->id = id;
	vcpu->tid = tid;
	vcpu->index = vcpu->cpu = UNKNOWN_ID;
	vcpu->weight = 1;
	for (int part = 0; part < TIME_PARTS; part++)
		vcpu->time_ns[part] = UNKNOWN;
	return vcpu;
}

void snapshot_add_note(struct snapshot *snapshot, const char *code, const char *note)
{
	size_t count = snapshot->nr_notes;

	for (size_t i = 0; i < count; i++) {
		if (!strcmp(snapshot->notes[i], note))
			return;
	}
	if (count > NOTES_MAX)
		return;
	if (count == NOTES_MAX) {
		code = "more-notes";
		note = _("Further warnings are left out.");
	}
	*ARRAY_APPEND(snapshot->note_codes, count) = code ? xstrdup(code) : NULL;
	*ARRAY_APPEND(snapshot->notes, snapshot->nr_notes) = xstrdup(note);
}

void snapshot_add_counter_key(struct snapshot *snapshot, const char *key)
{
	for (size_t i = 0; i < snapshot->nr_counter_keys; i++) {
		if (!strcmp(snapshot->counter_keys[i], key))
			return;
	}
	if (snapshot->nr_counter_keys < COUNTER_KEYS_MAX)
		*ARRAY_APPEND(snapshot->counter_keys, snapshot->nr_counter_keys) = xstrdup(key);
}

void vcpu_defer_numbers(struct vcpu *sum, const struct vcpu *part)
{
	/* What one side could not tell ends up in TIME_UNKNOWN, when the sum is finished. */
	for (int i = 0; i < TIME_PARTS; i++) {
		if (sum->time_ns[i] == UNKNOWN)
			sum->time_ns[i] = part->time_ns[i];
		else if (part->time_ns[i] != UNKNOWN)
			sum->time_ns[i] += part->time_ns[i];
	}
	sum->absent_ns += part->absent_ns;
	if (part->index != UNKNOWN_ID && part->id == sum->id)
		sum->index = part->index;
	if (part->cpu != UNKNOWN_ID && part->id == sum->id)
		sum->cpu = part->cpu;
	for_each_dimension(id)
		packed_rows_defer(&sum->rows[id], part->rows[id], id);
	sum->is_deferred = true;
	lists_add_all(&sum->lists, &part->lists);
	sum->slow_seen = add_known(sum->slow_seen, part->slow_seen);
	counters_add_all(&sum->counters, &part->counters);
}

void vcpu_settle(struct vcpu *vcpu)
{
	if (!vcpu->is_deferred)
		return;
	for_each_dimension(id) {
		packed_rows_settle(&vcpu->rows[id], id);
		packed_rows_leave_block(&vcpu->rows[id]);
	}
	vcpu->is_deferred = false;
}

void vcpu_add_numbers(struct vcpu *sum, const struct vcpu *part)
{
	vcpu_defer_numbers(sum, part);
	vcpu_settle(sum);
}

struct vcpu *vm_copy_vcpu(struct vm *vm, const struct vcpu *vcpu)
{
	struct vcpu *copy = vm_add_vcpu(vm, vcpu->id, vcpu->tid);

	copy->weight = vcpu->weight;
	vcpu_defer_numbers(copy, vcpu);
	return copy;
}

const char *vm_shown_name(const struct vm *vm)
{
	char *const *aliases = vm->aliases.texts;

	/* KubeVirt's name has the chosen one in it, with the namespace that sets it apart. */
	return aliases[ALIAS_DISPLAY_NAME] && !aliases[ALIAS_NAMESPACE]
		       ? aliases[ALIAS_DISPLAY_NAME]
		       : vm->name;
}

void vm_add_header(struct vm *sum, const struct vm *part)
{
	if (part->name && (!sum->name || strcmp(sum->name, part->name) != 0)) {
		free(sum->name);
		sum->name = xstrdup(part->name);
	}
	aliases_update(&sum->aliases, &part->aliases);
	sum->cpu.cpu_ns += part->cpu.cpu_ns;
	sum->cpu.span_ns += part->cpu.span_ns;
	sum->owned = max_u64(sum->owned, part->owned);
	counters_add_all(&sum->other_threads, &part->other_threads);
	if (*part->machine.vmm)
		sum->machine = part->machine;
	kvm_stat_add_later(&sum->stats, &part->stats);
}

struct vm *snapshot_add_vm_like(struct snapshot *snapshot, const struct vm *vm)
{
	struct vm *copy = snapshot_add_vm(snapshot, vm->pid, vm->started, NULL);

	copy->number = vm->number;
	vm_add_header(copy, vm);
	return copy;
}

struct vm *snapshot_copy_vm(struct snapshot *snapshot, const struct vm *vm)
{
	struct vm *copy = snapshot_add_vm_like(snapshot, vm);

	vm_for_each_vcpu(vcpu, vm)
		vm_copy_vcpu(copy, vcpu);
	return copy;
}
