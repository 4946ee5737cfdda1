/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_TESTS_BPF_KERNEL_H
#define KVMTOP_TESTS_BPF_KERNEL_H

/* The BPF programs, compiled natively. This stands in the place of kernel.bpf.h. */
#define KVMTOP_SOURCE_BPF_KERNEL_BPF_H

#include <string.h>

#include "source/bpf/slot_memory.h"

#define PROGRAM(section) static __attribute__((unused)) int
#define RARE_FUNCTION    static int

struct task_struct {
	int32_t pid, tgid;
	char comm[16];
	int32_t cpu;
	uint32_t state;
};

static struct settings settings;
static struct control control;

static struct {
	struct slot_memory memory;
	uint64_t now_ns, pid_tgid, notifier;
	int32_t cpu;
	uint64_t ring[1 << 17];
	size_t ring_words; /* each message has its length in the word before it */
} kernel;

#define bpf_ktime_get_ns()                  kernel.now_ns
#define bpf_get_current_pid_tgid()          kernel.pid_tgid
#define bpf_get_smp_processor_id()          kernel.cpu
#define bpf_probe_read_kernel(to, size, at) memcpy(to, at, size)

#define current_notifier()        kernel.notifier
#define current_notifier_is(at)   (kernel.notifier == (at))
#define current_process_born_ns() 1
#define followed_word(tid)        ((void)(tid), (uint64_t *)NULL)
#define record_field(record, i)   ((const uint64_t *)(record))[i]
#define ring_used()               (kernel.ring_words * 8)
#define ring_write_command(slot)  (void)(slot)
#define read_tid(task)            ((struct task_struct *)(task))->pid
#define task_name(task, name)     memcpy(name, (task)->comm, sizeof((task)->comm))
#define task_cpu(task)            (task)->cpu
#define task_state(task)          (task)->state
/* No event tells this. */
#define task_is_throttled(task) false

static struct slot *slot_by(const uint32_t *number)
{
	return *number < kernel.memory.nr_slots ? &kernel.memory.slots[*number] : NULL;
}

static struct counts *counts_of(const struct slot_side *side)
{
	struct counts *chunk = (struct counts *)kernel.memory.chunks[side->chunk].blocks;

	return chunk ? &chunk[side->index] : NULL;
}

static struct cpu_history *history_at(uint32_t cpu)
{
	return cpu < kernel.memory.nr_cpus ? &kernel.memory.cpus[cpu] : NULL;
}

static bool ring_write(void *message, uint64_t size, __attribute__((unused)) bool wake)
{
	if (ring_used() + 8 + size > settings.ring_bytes)
		return false;
	kernel.ring[kernel.ring_words++] = size / 8;
	memcpy(&kernel.ring[kernel.ring_words], message, size);
	kernel.ring_words += size / 8;
	return true;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#include "source/bpf/exits.bpf.c" /* NOLINT(bugprone-suspicious-include) */
#pragma GCC diagnostic pop

#endif
