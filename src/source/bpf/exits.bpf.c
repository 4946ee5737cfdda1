// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF programs. Here are those for the events that every architecture has. */
#include "source/bpf/track.bpf.h"

#if defined(__TARGET_ARCH_arm64)
#include "source/bpf/arm64.bpf.h"
#elif defined(__TARGET_ARCH_x86)
#include "source/bpf/x86.bpf.h"
#endif

char LICENSE[] SEC("license") = "GPL";

/* Before Linux 5.14. */
struct task_struct___old {
	long state;
} __attribute__((preserve_access_index));

/* kvm_userspace_exit(reason, errno) */
SEC("raw_tp/kvm_userspace_exit")
int kvmtop_to_vmm(const __u64 *args)
{
	/* A signal also ends KVM_RUN, but leaves the VMM no exit to handle. */
	bool interrupted = (int)args[1] < 0;
	struct track track;

	if (!track_current(&track))
		return 0;
	if (settings.level == LEVEL_COUNTS) {
		track.slot->in_vmm = true;
		return 0;
	}
	open_sheet(&track);
	if (!track.slot->in_vmm && !interrupted)
		track.sheet->position.open.to_vmm = true;
	track.slot->in_vmm = true;
	track.slot->schedule = SCHEDULE_RUNNING;
	move_on(&track, bpf_ktime_get_ns());
	return 0;
}

/* kvm_vcpu_wakeup(ns, waited, valid) */
SEC("raw_tp/kvm_vcpu_wakeup")
int kvmtop_halt_end(const __u64 *args)
{
	__u64 now_ns = bpf_ktime_get_ns(), began_ns = now_ns - args[0];
	struct exit_key *key;
	struct track track;

	if (!track_current(&track)) {
		__u64 pid_tgid = bpf_get_current_pid_tgid();
		struct early_wake *wake = early_wake(pid_tgid);

		if (wake)
			*wake = (struct early_wake){ pid_tgid, began_ns, now_ns };
		return 0;
	}
	open_sheet(&track);
	if (!track.sheet->position.open.epoch)
		return 0;
	track.slot->schedule = SCHEDULE_RUNNING;
	key = &track.sheet->position.open.key;
	if (!(key->flags & KEY_HALT)) {
		/* The exit did not look like a halt, but the kernel knows. */
		key->flags |= KEY_HALT;
		move_on(&track, began_ns);
	}
	track.slot->woken = true;
	move_on(&track, now_ns);
	return 0;
}

static __always_inline void reschedule(struct track *track, __u8 schedule)
{
	open_sheet(track);
	track->slot->schedule = schedule;
	move_on(track, bpf_ktime_get_ns());
}

static __always_inline bool is_runnable(const struct task_struct *task)
{
	if (bpf_core_field_exists(task->__state))
		return !task->__state;
	return !((const struct task_struct___old *)task)->state;
}

/* sched_switch(preempt, prev, next) */
SEC("tp_btf/sched_switch")
int kvmtop_switch(const __u64 *args)
{
	const struct task_struct *prev = (void *)args[1], *next = (void *)args[2];
	struct track track;

	if (track_thread(&track, prev->pid))
		reschedule(&track,
			   args[0] || is_runnable(prev) ? SCHEDULE_WAITING : SCHEDULE_ASLEEP);
	if (track_thread(&track, next->pid))
		reschedule(&track, SCHEDULE_RUNNING);
	return 0;
}

/* sched_wakeup(task) */
SEC("tp_btf/sched_wakeup")
int kvmtop_wake(const __u64 *args)
{
	const struct task_struct *task = (void *)args[0];
	struct track track;

	/* A wake-up can come for a thread that is still on its CPU, and writing its sheet. */
	if (track_thread(&track, task->pid) && track.slot->schedule == SCHEDULE_ASLEEP)
		reschedule(&track, SCHEDULE_WAITING);
	return 0;
}

SEC("raw_tp/sched_process_exit")
int kvmtop_end(const __u64 *args)
{
	__u16 *entry = thread_entry(bpf_get_current_pid_tgid());
	struct track track;

	if (track_current(&track)) {
		open_sheet(&track);
		spend(track.sheet, track.sheet->position.part, bpf_ktime_get_ns());
		track.sheet->position.ended = true;
	}
	/* The flag stays for a thread that takes over its leader's id in execve(). */
	if (entry && *entry & THREAD_SLOT)
		*entry &= THREAD_FOLLOWED;
	return 0;
}

/* sched_process_fork(parent, child) */
SEC("tp_btf/sched_process_fork")
int kvmtop_fork(const __u64 *args)
{
	const struct task_struct *parent = (void *)args[0], *child = (void *)args[1];
	const __u16 *from = thread_entry(parent->pid);
	__u16 *to = thread_entry(child->pid);

	if (from && to)
		*to = *from & THREAD_FOLLOWED;
	return 0;
}
