/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_KERNEL_BPF_H
#define KVMTOP_SOURCE_BPF_KERNEL_BPF_H

/*
 * All that the programs ask of the kernel. A unit test puts its own in the place of this file, and
 * so runs the rest natively.
 *
 * The maps are plain arrays. The kernel's hash maps cost several times as much, and user space
 * could read them only with system calls, during which the kernel skips programs on that CPU.
 */

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "source/bpf/shared.h"

#define PROGRAM(section) SEC(section) int
/* Such a function is verified once, whoever calls it. It can take only numbers. */
#define RARE_FUNCTION __noinline int

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct hlist_head {
	void *first;
};

struct mm_struct {
	unsigned long arg_start, arg_end;
};

struct cfs_rq {
	int throttle_count;
};

struct sched_entity {
	struct cfs_rq *cfs_rq;
};

struct task_struct {
	int pid, tgid;
	int wake_cpu;
	char comm[16];
	struct sched_entity se;
	struct mm_struct *mm;
	unsigned int __state;
	struct task_struct *group_leader;
	uint64_t start_time;
	struct hlist_head preempt_notifiers;
};

/* Before Linux 5.14. */
struct task_struct___old {
	long state;
};

#pragma clang attribute pop

char LICENSE[] SEC("license") = "GPL";

const volatile struct settings settings = {};
struct control control;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(uint32_t));
	__uint(value_size, sizeof(struct slot));
} kvmtop_slots SEC(".maps");

/* User space makes the chunks, which are arrays of their blocks' sides. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(key_size, sizeof(uint32_t));
	__uint(value_size, sizeof(uint32_t));
} kvmtop_chunks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(uint32_t));
	__uint(value_size, sizeof(struct cpu_history));
} kvmtop_cpus SEC(".maps");

/* With settings.follow, a bit for each thread id. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(uint32_t));
	__uint(value_size, sizeof(uint64_t));
} kvmtop_followed SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} kvmtop_ring SEC(".maps");

CORE_INLINE struct slot *slot_by(const uint32_t *number)
{
	return bpf_map_lookup_elem(&kvmtop_slots, number);
}

/* NULL while the vCPU has no block. */
CORE_INLINE struct counts *counts_of(const struct slot_side *side)
{
	void *chunk = bpf_map_lookup_elem(&kvmtop_chunks, &side->chunk);

	return likely(chunk) ? bpf_map_lookup_elem(chunk, &side->index) : NULL;
}

CORE_INLINE struct cpu_history *history_at(uint32_t cpu)
{
	return bpf_map_lookup_elem(&kvmtop_cpus, &cpu);
}

CORE_INLINE uint64_t *followed_word(uint32_t tid)
{
	uint32_t index = tid / 64;

	return bpf_map_lookup_elem(&kvmtop_followed, &index);
}

/* UNKNOWN if this kernel's record lacks it. @index must be a constant. */
#define record_field(record, index)                                                                \
	({                                                                                         \
		uint64_t field;                                                                    \
                                                                                                   \
		__asm__("%0 = *(u64 *)(%1 - %2)"                                                   \
			: "=r"(field)                                                              \
			: "r"(record), "i"(-FIELD_PLACEHOLDER - (index)));                         \
		field;                                                                             \
	})

CORE_INLINE uint64_t ring_used(void)
{
	return bpf_ringbuf_query(&kvmtop_ring, BPF_RB_AVAIL_DATA);
}

CORE_INLINE bool ring_write(void *message, uint64_t size, bool wake)
{
	return !bpf_ringbuf_output(&kvmtop_ring, message, size,
				   wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/* Sends the current process's command line, without waking user space. */
CORE_INLINE void ring_write_command(uint32_t slot)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	uint64_t start = BPF_CORE_READ(task, mm, arg_start);
	uint64_t length = BPF_CORE_READ(task, mm, arg_end) - start;
	struct command_message *message = bpf_ringbuf_reserve(&kvmtop_ring, sizeof(*message), 0);

	if (!message)
		return;
	message->head = (struct message_head){ .type = MESSAGE_COMMAND, .slot = slot };
	message->pid_tgid = bpf_get_current_pid_tgid();
	/* The verifier must see the bound on the very register that the helper gets. */
	__asm__ volatile("if %0 <= %1 goto +1; %0 = %1" : "+r"(length) : "i"(COMMAND_MAX));
	message->length = bpf_probe_read_user(message->text, length, (void *)start) ? 0 : length;
	bpf_ringbuf_submit(message, BPF_RB_NO_WAKEUP);
}

/* Only KVM has preempt notifiers, and it registers the one in a vCPU while it has that loaded. */
CORE_INLINE uint64_t current_notifier(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return (uint64_t)BPF_CORE_READ(task, preempt_notifiers.first);
}

/* The same as a comparison, which is all that the verifier allows with a cheaper kind of read. */
CORE_INLINE bool current_notifier_is(uint64_t address)
{
	if (!bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_get_current_task_btf))
		return current_notifier() == address;
	return (uint64_t)bpf_get_current_task_btf()->preempt_notifiers.first == address;
}

CORE_INLINE uint64_t current_process_born_ns(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return BPF_CORE_READ(task, group_leader, start_time);
}

/* Of a task whose type the verifier does not know. */
CORE_INLINE uint32_t read_tid(uint64_t task)
{
	return BPF_CORE_READ((struct task_struct *)task, pid);
}

CORE_INLINE void task_name(const struct task_struct *task, uint64_t name[2])
{
	const uint64_t *words = (const void *)task->comm;

	name[0] = words[0];
	name[1] = words[1];
}

CORE_INLINE int32_t task_cpu(const struct task_struct *task)
{
	return bpf_core_field_exists(task->wake_cpu) ? task->wake_cpu : 0;
}

/* Whether its control group, or one above that, has used up its CPU time. */
CORE_INLINE bool task_is_throttled(const struct task_struct *task)
{
	const struct cfs_rq *queue = NULL;

	if (!bpf_core_field_exists(queue->throttle_count))
		return false;
	queue = task->se.cfs_rq;
	return BPF_CORE_READ_BITFIELD_PROBED(queue, throttle_count);
}

CORE_INLINE uint32_t task_state(const struct task_struct *task)
{
	if (bpf_core_field_exists(task->__state))
		return task->__state;
	return ((const struct task_struct___old *)task)->state;
}

#endif
