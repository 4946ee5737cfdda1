/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_SNAPSHOT_H
#define KVMTOP_MODEL_SNAPSHOT_H

/*
 * A snapshot is one interval's numbers. It is filled in, then finished, and never changes after
 * that; threads share it by counting references.
 */

#include "model/alias.h"
#include "model/count_table.h"
#include "model/kvm_stat.h"
#include "model/row_sum.h"
#include "model/vcpu_lists.h"

/* What is collected only when it is asked for. */
enum extra {
	EXTRA_LAST_EXITS = 1 << 0, /* of vCPUs that go on */
	EXTRA_INTERRUPTS = 1 << 1,
	EXTRA_HOLDERS = 1 << 2, /* of CPUs, also while vCPUs hardly wait */
};

/* "guest", "host" and so on. */
const char *time_part_name(enum time_part part);

/* A PMU event or a tracepoint, counted on threads. */
struct counter {
	char key[80];   /* "cycles:H", "cycles:non-guest", "kvm:kvm_irq_line" */
	uint64_t value; /* UNKNOWN if it never ran or this host cannot tell */
	uint64_t exits; /* those that it covered: the divisor for "per exit" */
	bool scaled;    /* it was multiplexed, so the value is an estimate */
};

struct counters {
	struct counter *items;
	size_t count;
};

/* Sums by key. */
void counters_add(struct counters *counters, const struct counter *counter);
/* NULL if there is none with this key. */
const struct counter *counters_find(const struct counters *counters, const char *key);

struct vcpu {
	int32_t id;    /* KVM's, or UNKNOWN_ID */
	int32_t tid;   /* the thread that last ran it, or UNKNOWN_ID */
	int32_t cpu;   /* the host CPU on which it was last, or UNKNOWN_ID */
	int32_t index; /* its number as the VMM and libvirt count, or UNKNOWN_ID */
	/* How many vCPUs this entry stands for: 1, unless --per-vm folded them. */
	uint32_t weight;
	bool is_deferred; /* its rows may be chains, or another snapshot's */
	uint64_t exits;   /* set by finishing */
	/*
	 * UNKNOWN for a part that the source cannot tell. Finishing sets TIME_UNKNOWN to what the
	 * other parts leave of the interval times the weight.
	 */
	uint64_t time_ns[TIME_PARTS];
	uint64_t absent_ns; /* the part of TIME_UNKNOWN in which it did not exist */
	struct packed_rows *rows[NR_DIMENSIONS]; /* the snapshot owns a reference to each */
	struct vcpu_lists lists;
	uint64_t slow_seen; /* all slow exits, kept or not; or UNKNOWN */
	struct counters counters;
};

/* What decides a guest's memory map. An empty string is unknown. */
struct machine {
	char vmm[24];  /* "qemu", "firecracker", "cloud-hypervisor", "crosvm", "kvmtool" */
	char type[40]; /* QEMU's: "pc-q35-7.2", "virt" */
};

/* The time that all threads of a process were on a CPU. */
struct cpu_use {
	uint64_t cpu_ns;
	uint64_t span_ns; /* the time within which that was; 0 if it is unknown */
};

struct vm {
	int32_t pid;      /* or UNKNOWN_ID */
	uint64_t started; /* field 22 of /proc/PID/stat, or UNKNOWN */
	uint32_t number;  /* among the VMs of its process, from 0 */
	char *name;       /* as the VMM gave it, so not safe to print; or NULL */
	/* vCPUs that it owns; finishing raises this to the weight of the entries below. */
	uint32_t owned;
	uint64_t exits; /* set by finishing */
	struct vcpu *vcpus;
	size_t nr_vcpus;
	struct counters other_threads; /* the VMM's threads that are no vCPUs */
	struct aliases aliases;
	struct cpu_use cpu;
	struct machine machine;
	struct kvm_stat_list stats;
};

/* Where the numbers come from. An empty string is unknown. */
struct host_info {
	char name[72];
	char arch[16];
	char kernel[72];
	char source[16]; /* "bpf", "tracefs", "trace.dat", "perf.data" */
	enum host_mode mode;
};

struct snapshot {
	_Atomic unsigned int references;
	struct host_info host;
	char run[24];      /* the same in all snapshots of one run */
	char filters[256]; /* the options that left something out, as typed; else empty */
	uint32_t nr_runs;  /* a sum of several has the id of the last, and this of the first: */
	char first_run[24];
	bool steps_back;     /* the clock was set back, so its time of day has come before */
	bool is_summary;     /* it stands for a whole run */
	bool is_deferred;    /* see snapshot_order() */
	uint64_t wall_ns;    /* the interval's end, since 1970; or UNKNOWN */
	uint64_t elapsed_ns; /* the interval's end, since the start of the run or the recording */
	uint64_t interval_ns;
	uint64_t interrupts_ns; /* the part of it in which interrupts were counted */
	uint64_t lost;          /* events */
	enum detail detail;
	uint64_t slower_than_ns;
	char **notes;      /* what the user should know about these numbers; translated, not safe */
	char **note_codes; /* for each note, a word for programs; NULL in an old log */
	size_t nr_notes;
	char **counter_keys; /* what is being counted, in order, whether or not a VM has it */
	size_t nr_counter_keys;
	struct vm *vms;
	size_t nr_vms;
	uint64_t exits; /* set by finishing */
	size_t bytes;   /* memory held; set by finishing */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define snapshot_for_each_vm(vm_, snapshot)                                                        \
	for (struct vm *vm_ = (snapshot)->vms;                                                     \
	     (vm_) && (vm_) < (snapshot)->vms + (snapshot)->nr_vms; (vm_)++)
#define vm_for_each_vcpu(vcpu_, vm)                                                                \
	for (struct vcpu *vcpu_ = (vm)->vcpus; (vcpu_) && (vcpu_) < (vm)->vcpus + (vm)->nr_vcpus;  \
	     (vcpu_)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * A large host's snapshot outgrows the cache, and its parts lie scattered. A walk over the VMs that
 * is at @vm calls this for those that follow.
 */
void snapshot_prefetch(const struct snapshot *snapshot, const struct vm *vm);

struct snapshot *snapshot_new(void);
/* A new snapshot with the header and the notes of @model, and no VMs. */
struct snapshot *snapshot_new_like(const struct snapshot *model);
struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

/*
 * Filling in. These append, and what they return holds until the next call. The same VM or vCPU may
 * be added any number of times: finishing sums them. A new vCPU has weight 1 and no time known.
 */
struct vm *snapshot_add_vm(struct snapshot *snapshot, int32_t pid, uint64_t started,
			   const char *name);
struct vcpu *vm_add_vcpu(struct vm *vm, int32_t id, int32_t tid);
/* Ignores a note that is already there. docs/log-format.md lists each @code; none ever changes. */
void snapshot_add_note(struct snapshot *snapshot, const char *code, const char *note);
/* Likewise. */
void snapshot_add_counter_key(struct snapshot *snapshot, const char *key);

/* What the screen calls it: the name that a person chose, if there is one. It may be NULL. */
const char *vm_shown_name(const struct vm *vm);

/* Adds the numbers of @part to those of @sum, whose identity and weight stay. */
void vcpu_add_numbers(struct vcpu *sum, const struct vcpu *part);
/* The same, but it may leave the rows as chains, until vcpu_settle(). */
void vcpu_defer_numbers(struct vcpu *sum, const struct vcpu *part);
/* Sums the chains, and copies the rows that lie in a block of their interval. */
void vcpu_settle(struct vcpu *vcpu);
/* Likewise defers @part, a later entry of the same vCPU in a snapshot of @interval_ns. */
void vcpu_join(struct vcpu *sum, const struct vcpu *part, uint64_t interval_ns);
/* Adds all that @part has outside its vCPUs' entries. @part is the later of the two. */
void vm_add_header(struct vm *sum, const struct vm *part);
/* Appends a VM with the identity and the header of @vm, and no vCPUs. */
struct vm *snapshot_add_vm_like(struct snapshot *snapshot, const struct vm *vm);
/* These append a copy; that of a VM has its vCPUs. */
struct vcpu *vm_copy_vcpu(struct vm *vm, const struct vcpu *vcpu);
struct vm *snapshot_copy_vm(struct snapshot *snapshot, const struct vm *vm);
/* These free what an entry holds, for one that is taken out of its array. */
void vcpu_release(struct vcpu *vcpu);
void vm_release(struct vm *vm);

/*
 * Sorts VMs by pid, start time and number, and vCPUs by id and thread; sums those that are the
 * same; and computes the derived members. Its maker may add to a snapshot and finish it again,
 * until it is shared.
 */
void snapshot_finish(struct snapshot *snapshot);
/*
 * The same in two steps, where each VM comes from a finished snapshot. Between them, VMs and vCPUs
 * can be looked up, but the rows may be chains and the derived members are stale.
 */
void snapshot_order(struct snapshot *snapshot);
void snapshot_settle(struct snapshot *snapshot);

/* Look-ups in a finished snapshot; NULL if absent. A vCPU is found by its id, else by its thread.
 */
struct vm *snapshot_find_vm(const struct snapshot *snapshot, int32_t pid, uint64_t started,
			    uint32_t number);
struct vcpu *vm_find_vcpu(const struct vm *vm, int32_t id, int32_t tid);

#endif
