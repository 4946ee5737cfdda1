// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The order of a snapshot: finishing makes it, and the look-ups rely on it. */

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/snapshot.h"

/* Unknown ids sort last. */
static int compare_ids(int32_t a, int32_t b)
{
	return COMPARE((uint32_t)a, (uint32_t)b);
}

static int compare_vms(const void *left, const void *right)
{
	const struct vm *a = left, *b = right;

	if (a->pid != b->pid)
		return compare_ids(a->pid, b->pid);
	return a->started != b->started ? COMPARE(a->started, b->started)
					: COMPARE(a->number, b->number);
}

static int compare_by_id(const void *left, const void *right)
{
	const struct vcpu *a = left, *b = right;

	if (a->id == UNKNOWN_ID && b->id == UNKNOWN_ID)
		return compare_ids(a->tid, b->tid);
	return compare_ids(a->id, b->id);
}

static int compare_by_id_and_thread(const void *left, const void *right)
{
	const struct vcpu *a = left, *b = right;

	return a->id != b->id ? compare_ids(a->id, b->id) : compare_ids(a->tid, b->tid);
}

typedef int (*compare_fn)(const void *left, const void *right);

/* The VM without a pid gathers threads of any number of real ones, whose ids repeat. */
static compare_fn vcpu_order(const struct vm *vm)
{
	return vm->pid == UNKNOWN_ID ? compare_by_id_and_thread : compare_by_id;
}

static int compare_in_place(const void *left, const void *right, void *context)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	int order = (*(compare_fn *)context)(a, b);

	return order ? order : COMPARE(a, b);
}

/* Keeps equal elements in order, since the later of two has the newer name and thread. */
static void stable_sort(void *array, size_t count, size_t size, compare_fn compare)
{
	char **order, *copy;
	size_t i = 1;

	while (i < count && compare((char *)array + (i - 1) * size, (char *)array + i * size) <= 0)
		i++;
	if (i >= count)
		return;
	copy = xmemdup(array, count * size);
	order = xcalloc(count, sizeof(*order));
	for (i = 0; i < count; i++)
		order[i] = copy + i * size;
	qsort_r(order, count, sizeof(*order), compare_in_place, &compare);
	for (i = 0; i < count; i++)
		memcpy((char *)array + i * size, order[i], size);
	free(order);
	free(copy);
}

/* A thread's id can become known after its first exits. They belong to the same vCPU. */
static void inherit_ids(struct vm *vm)
{
	bool any_known = false;

	vm_for_each_vcpu(vcpu, vm)
		any_known |= vcpu->id != UNKNOWN_ID;
	vm_for_each_vcpu(vcpu, vm) {
		int32_t id = UNKNOWN_ID;
		bool several = false;

		if (!any_known || vcpu->id != UNKNOWN_ID || vcpu->tid == UNKNOWN_ID)
			continue;
		vm_for_each_vcpu(other, vm) {
			if (other->tid != vcpu->tid || other->id == UNKNOWN_ID)
				continue;
			several |= id != UNKNOWN_ID && id != other->id;
			id = other->id;
		}
		if (!several)
			vcpu->id = id;
	}
}

/* Two entries of one vCPU: it existed for as long as both together. */
void vcpu_join(struct vcpu *sum, const struct vcpu *part, uint64_t interval_ns)
{
	uint64_t counted_twice_ns = interval_ns * min_u64(sum->weight, part->weight);

	if (part->lists.nr_last || part->rows[DIM_CAUSE])
		lists_drop_last(&sum->lists);
	vcpu_defer_numbers(sum, part);
	sum->absent_ns -= min_u64(sum->absent_ns, counted_twice_ns);
	sum->weight = max_u64(sum->weight, part->weight);
	if (part->tid != UNKNOWN_ID)
		sum->tid = part->tid;
}

static void join_equal_vcpus(struct vm *vm, uint64_t interval_ns)
{
	compare_fn compare = vcpu_order(vm);
	size_t count = 0;

	inherit_ids(vm);
	stable_sort(vm->vcpus, vm->nr_vcpus, sizeof(*vm->vcpus), compare);
	vm_for_each_vcpu(vcpu, vm) {
		struct vcpu *last = &vm->vcpus[count ? count - 1 : 0];

		if (!count || compare(last, vcpu)) {
			vm->vcpus[count++] = *vcpu;
			continue;
		}
		vcpu_join(last, vcpu, interval_ns);
		vcpu_release(vcpu);
	}
	vm->nr_vcpus = count;
}

/* With @all, it also orders the vCPUs of VMs that have one entry. */
static void join_equal_vms(struct snapshot *snapshot, bool all)
{
	struct vm *vms = snapshot->vms;
	size_t count = 0;

	stable_sort(vms, snapshot->nr_vms, sizeof(*vms), compare_vms);
	for (size_t first = 0, next; first < snapshot->nr_vms; first = next) {
		struct vm *sum = memmove(&vms[count++], &vms[first], sizeof(*vms));

		for (next = first + 1; next < snapshot->nr_vms && !compare_vms(sum, &vms[next]);
		     next++) {
			vm_add_header(sum, &vms[next]);
			vm_for_each_vcpu(vcpu, &vms[next])
				*ARRAY_APPEND(sum->vcpus, sum->nr_vcpus) = *vcpu;
			vms[next].nr_vcpus = 0;
			vm_release(&vms[next]);
		}
		if (all || next > first + 1)
			join_equal_vcpus(sum, snapshot->interval_ns);
	}
	snapshot->nr_vms = count;
}

/* Returns the bytes that the vCPU holds. */
static size_t derive_vcpu(struct vcpu *vcpu, uint64_t interval_ns)
{
	uint64_t left = interval_ns * vcpu->weight;
	size_t bytes = sizeof(*vcpu);

	vcpu_settle(vcpu);
	for_each_dimension(id)
		bytes += packed_rows_bytes(vcpu->rows[id]);
	for (int part = 0; part < TIME_UNKNOWN; part++) {
		if (vcpu->time_ns[part] != UNKNOWN)
			left -= min_u64(left, vcpu->time_ns[part]);
	}
	vcpu->time_ns[TIME_UNKNOWN] = left;
	vcpu->absent_ns = min_u64(vcpu->absent_ns, left);
	vcpu->exits = packed_rows_exits(vcpu->rows[DIM_CAUSE]);
	return bytes + lists_bytes(&vcpu->lists) + vcpu->counters.count * sizeof(struct counter);
}

void snapshot_finish(struct snapshot *snapshot)
{
	join_equal_vms(snapshot, true);
	snapshot->is_deferred = false;
	snapshot->exits = 0;
	snapshot->bytes = sizeof(*snapshot);
	snapshot_for_each_vm(vm, snapshot) {
		uint32_t weight = 0;

		snapshot_prefetch(snapshot, vm);
		vm->exits = 0;
		vm_for_each_vcpu(vcpu, vm) {
			snapshot->bytes += derive_vcpu(vcpu, snapshot->interval_ns);
			vm->exits += vcpu->exits;
			weight += vcpu->weight;
		}
		vm->owned = max_u64(vm->owned, weight);
		snapshot->exits += vm->exits;
		snapshot->bytes += sizeof(*vm) + (vm->name ? strlen(vm->name) : 0) +
				   aliases_bytes(&vm->aliases) +
				   vm->other_threads.count * sizeof(struct counter) +
				   vm->stats.count * sizeof(struct kvm_stat);
	}
	/* Room left by the entries that were joined would stay with the snapshot in the history. */
	snapshot->vms = xshrink(snapshot->vms, snapshot->nr_vms, sizeof(*snapshot->vms));
}

void snapshot_order(struct snapshot *snapshot)
{
	join_equal_vms(snapshot, false);
	snapshot->is_deferred = true;
}

void snapshot_settle(struct snapshot *snapshot)
{
	if (snapshot->is_deferred)
		snapshot_finish(snapshot);
}

struct vm *snapshot_find_vm(const struct snapshot *snapshot, int32_t pid, uint64_t started,
			    uint32_t number)
{
	const struct vm key = { .pid = pid, .started = started, .number = number };

	if (!snapshot->nr_vms)
		return NULL;
	return bsearch(&key, snapshot->vms, snapshot->nr_vms, sizeof(key), compare_vms);
}

struct vcpu *vm_find_vcpu(const struct vm *vm, int32_t id, int32_t tid)
{
	const struct vcpu key = { .id = id, .tid = tid };
	struct vcpu *found;

	if (!vm->nr_vcpus)
		return NULL;
	found = bsearch(&key, vm->vcpus, vm->nr_vcpus, sizeof(key), vcpu_order(vm));
	if (found || tid == UNKNOWN_ID)
		return found;
	vm_for_each_vcpu(vcpu, vm) {
		if (vcpu->tid == tid && (id == UNKNOWN_ID || vcpu->id == UNKNOWN_ID))
			return vcpu;
	}
	return NULL;
}
