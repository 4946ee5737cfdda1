// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>

#include "base/nls.h"
#include "host/census.h"
#include "host/roster.h"

struct roster {
	struct directory directory;
	struct census census;
	char *root;
	/* If not, an event's pid may be another process's in /proc, which must stay unread. */
	bool has_host_pids;
};

static bool identify(struct directory *directory, int32_t tid, int32_t pid, struct owner *owner)
{
	struct roster *roster = container_of(directory, struct roster, directory);
	const struct process *process;

	if (pid == UNKNOWN_ID)
		pid = roster_process_of(roster, tid);
	*owner = (struct owner){ .pid = pid, .started = UNKNOWN };
	if (pid == UNKNOWN_ID)
		return false;
	if (roster->has_host_pids) {
		process = census_add_runner(&roster->census, pid, tid);
		owner->started = process->started;
		owner->name = process->name;
	}
	return true;
}

static bool is_alive(struct directory *directory, int32_t tid, const struct owner *owner)
{
	const struct roster *roster = container_of(directory, struct roster, directory);
	struct proc_stat stat;

	/* Where there is no telling, a silent vCPU had better vanish than stay for ever. */
	if (!roster->has_host_pids || owner->pid == UNKNOWN_ID)
		return false;
	if (!proc_stat(roster->root, owner->pid, tid, &stat) || proc_has_ended(&stat))
		return false;
	return proc_stat(roster->root, owner->pid, owner->pid, &stat) &&
	       stat.started == owner->started;
}

struct roster *roster_new(const char *root, int32_t ancestor)
{
	struct roster *roster = xcalloc(1, sizeof(*roster));

	roster->directory = (struct directory){ .identify = identify, .is_alive = is_alive };
	roster->root = xstrdup(root);
	roster->census = (struct census){ .root = roster->root, .ancestor = ancestor };
	roster->has_host_pids = proc_lists_host_pids(root);
	/* The first round is the dear one, and a VM that ends early has its name from it. */
	if (roster->has_host_pids)
		census_take(&roster->census);
	return roster;
}

void roster_free(struct roster *roster)
{
	if (!roster)
		return;
	census_release(&roster->census);
	free(roster->root);
	free(roster);
}

struct directory *roster_directory(struct roster *roster)
{
	return &roster->directory;
}

int32_t roster_process_of(struct roster *roster, int32_t tid)
{
	return roster->has_host_pids ? proc_process_of(roster->root, tid) : UNKNOWN_ID;
}

static int32_t bound_id(const struct process *process, int32_t tid)
{
	for (size_t i = 0; i < process->nr_bindings; i++)
		if (process->bindings[i].tid == tid)
			return process->bindings[i].id;
	return UNKNOWN_ID;
}

static int32_t blocked_vcpu(const struct roster *roster, struct process *process, int32_t tid)
{
	/* Each refusal may be logged by the kernel, so one is enough. */
	if (process->threads_are_hidden || process->has_ended)
		return UNKNOWN_ID;
	return proc_blocked_vcpu(roster->root, process->pid, tid, &process->threads_are_hidden);
}

/* One VM's completion. */
struct completion {
	const struct snapshot *snapshot;
	struct process *process;
	struct vm *vm;
	struct ids ids, tids; /* of the vCPUs that the VM lists so far */
	bool has_unknown_ids;
	struct binding *bindings; /* those that still hold */
	size_t nr_bindings;
};

static void keep_binding(struct completion *work, int32_t tid, int32_t id)
{
	*ARRAY_APPEND(work->bindings, work->nr_bindings) = (struct binding){ .tid = tid, .id = id };
}

static void find_ids(const struct roster *roster, struct completion *work)
{
	struct process *process = work->process;

	vm_for_each_vcpu(vcpu, work->vm) {
		if (vcpu->id == UNKNOWN_ID && vcpu->tid != UNKNOWN_ID) {
			vcpu->id = blocked_vcpu(roster, process, vcpu->tid);
			if (vcpu->id == UNKNOWN_ID)
				vcpu->id = bound_id(process, vcpu->tid);
			if (vcpu->id == UNKNOWN_ID && process->vcpus.count == 1 &&
			    work->vm->nr_vcpus == 1)
				vcpu->id = process->vcpus.items[0];
			if (vcpu->id != UNKNOWN_ID)
				keep_binding(work, vcpu->tid, vcpu->id);
		}
		if (vcpu->id == UNKNOWN_ID)
			work->has_unknown_ids = true;
		else
			*ARRAY_APPEND(work->ids.items, work->ids.count) = vcpu->id;
		*ARRAY_APPEND(work->tids.items, work->tids.count) = vcpu->tid;
	}
	ids_sort(&work->ids);
	ids_sort(&work->tids);
}

/* Accounts for a vCPU that made no event: it slept for @sleep_ns, and the rest is unknown. */
static void set_time(struct vcpu *vcpu, enum detail detail, uint64_t sleep_ns)
{
	if (detail < DETAIL_TIMES)
		return;
	vcpu->time_ns[TIME_GUEST] = vcpu->time_ns[TIME_HOST] = vcpu->time_ns[TIME_VMM] = 0;
	vcpu->time_ns[TIME_SLEEP] = sleep_ns;
	if (detail >= DETAIL_CAUSES)
		vcpu->time_ns[TIME_POLL] = vcpu->time_ns[TIME_WAIT] = 0;
}

/* Adds the thread's vCPU if it is blocked in one that the VM does not list. */
static void add_sleeper(const struct roster *roster, struct completion *work, int32_t tid)
{
	const struct snapshot *snapshot = work->snapshot;
	struct proc_stat stat;
	struct vcpu *vcpu;
	bool is_blocked;
	int32_t id;

	if (ids_contain(&work->tids, tid))
		return;
	id = blocked_vcpu(roster, work->process, tid);
	is_blocked = id != UNKNOWN_ID;
	if (!is_blocked)
		id = bound_id(work->process, tid);
	if (id == UNKNOWN_ID || ids_contain(&work->ids, id) ||
	    !proc_stat(roster->root, work->process->pid, tid, &stat))
		return;
	vcpu = vm_add_vcpu(work->vm, id, tid);
	/* A stopped thread still shows its last call, and among lost events it may have run. */
	if (is_blocked && stat.state == 'S' && !snapshot->lost)
		set_time(vcpu, snapshot->detail,
			 min_u64(snapshot->interval_ns, proc_age_ns(roster->root, &stat)));
	keep_binding(work, tid, id);
	*ARRAY_APPEND(work->ids.items, work->ids.count) = id;
	ids_sort(&work->ids);
}

static bool lists_all_vcpus(const struct completion *work)
{
	const struct ids *owned = &work->process->vcpus;

	for (size_t i = 0; i < owned->count; i++)
		if (!ids_contain(&work->ids, owned->items[i]))
			return false;
	return true;
}

static void add_silent_vcpus(const struct roster *roster, struct completion *work)
{
	const struct process *process = work->process;

	if (process->is_fresh) {
		struct ids threads = proc_threads(roster->root, process->pid);

		for (size_t i = 0; i < threads.count; i++)
			add_sleeper(roster, work, threads.items[i]);
		free(threads.items);
	} else {
		for (size_t i = 0; i < process->nr_bindings; i++)
			add_sleeper(roster, work, process->bindings[i].tid);
	}
	/* Any of the rest could be the vCPU of a thread whose id is unknown. */
	if (work->has_unknown_ids)
		return;
	for (size_t i = 0; i < process->vcpus.count; i++)
		if (!ids_contain(&work->ids, process->vcpus.items[i]))
			vm_add_vcpu(work->vm, process->vcpus.items[i], UNKNOWN_ID);
}

/* Whether the source has seen a vCPU that the descriptors, as last read, do not explain. */
static bool has_outgrown(const struct vm *vm, const struct process *process)
{
	vm_for_each_vcpu(vcpu, vm)
		if (vcpu->id != UNKNOWN_ID && !ids_contain(&process->vcpus, vcpu->id))
			return true;
	return vm->nr_vcpus > process->vcpus.count;
}

static void complete_vm(struct roster *roster, struct snapshot *snapshot, struct vm *vm)
{
	struct process *process = census_find(&roster->census, vm->pid);
	struct completion work = { .snapshot = snapshot, .process = process, .vm = vm };

	if (!process || process->started != vm->started)
		return;
	if (!process->is_fresh && has_outgrown(vm, process))
		census_inspect(&roster->census, process);
	if (process->is_hidden && !process->has_ended)
		snapshot_add_note(snapshot, _("Idle VMs and vCPUs of other users are not shown: "
					      "run kvmtop as root to see them."));
	if (!vm->name && process->name)
		vm->name = xstrdup(process->name);
	vm->owned = process->vcpus.count;

	find_ids(roster, &work);
	if (!process->has_ended && !lists_all_vcpus(&work))
		add_silent_vcpus(roster, &work);
	free(process->bindings);
	process->bindings = work.bindings;
	process->nr_bindings = work.nr_bindings;
	free(work.ids.items);
	free(work.tids.items);
}

void roster_complete(struct roster *roster, struct snapshot *snapshot)
{
	if (!roster->has_host_pids) {
		snapshot_add_note(snapshot, _("In a pid namespace, VMs have no names and idle ones "
					      "are not shown: see kvmtop --check."));
		return;
	}
	census_take(&roster->census);
	for (const struct process *process = roster->census.processes; process;
	     process = process->hh.next)
		if (process->vcpus.count && !process->has_ended)
			snapshot_add_vm(snapshot, process->pid, process->started, process->name);
	snapshot_seal(snapshot);
	snapshot_for_each_vm(vm, snapshot)
		complete_vm(roster, snapshot, vm);
	snapshot_seal(snapshot);
}
