/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_TRACK_BPF_H
#define KVMTOP_SOURCE_BPF_TRACK_BPF_H

/* Pairs a vCPU's exits with its entries and splits its time, by the rules of model/track.c. */

#include "source/bpf/tables.bpf.h"

enum {
	SCHEDULE_RUNNING,
	SCHEDULE_WAITING,
	SCHEDULE_ASLEEP
};

/* The end of a halt, in a thread that has no slot until its next entry tells the vCPU's id. */
struct early_wake {
	__u64 pid_tgid;
	__u64 began_ns;
	__u64 ended_ns;
};

#define EARLY_WAKES 1024

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, EARLY_WAKES);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct early_wake));
} kvmtop_wakes SEC(".maps");

/* What one run of a program knows of the vCPU that it is about. */
struct track {
	__u32 epoch;
	__u32 number;
	struct slot *slot;
	struct sheet *sheet;
};

static __always_inline struct early_wake *early_wake(__u32 tid)
{
	__u32 index = tid % EARLY_WAKES;

	return bpf_map_lookup_elem(&kvmtop_wakes, &index);
}

static __always_inline void spend(struct sheet *sheet, __u64 part, __u64 until_ns)
{
	__s64 ns = until_ns - sheet->position.since_ns;

	if (ns <= 0)
		return;
	sheet->totals.time_ns[part & PART_MASK] += ns;
	if (part == PART_WAIT)
		sheet->position.open.wait_ns += ns;
	sheet->position.since_ns = until_ns;
}

/* Begins the sheet of @epoch. It leaves the other alone, which user space may be reading. */
__noinline int turn_sheet(__u32 number, __u32 epoch)
{
	struct slot *slot = slot_at(number);
	struct sheet *sheet, *other;

	if (!slot)
		return 0;
	sheet = &slot->sheets[epoch & 1];
	other = &slot->sheets[~epoch & 1];
	if (other->epoch > sheet->epoch)
		sheet->position = other->position;
	else if (!sheet->epoch)
		sheet->position.part = PART_UNKNOWN;
	/* User space has put the time up to the edge into the intervals before. */
	sheet->position.since_ns = control.sides[epoch & 1].edge_ns;
	__builtin_memset(&sheet->totals, 0, sizeof(sheet->totals));
	sheet->epoch = epoch;
	return 0;
}

static __always_inline void open_sheet(struct track *track)
{
	track->sheet = &track->slot->sheets[track->epoch & 1];
	if (track->sheet->epoch != track->epoch)
		turn_sheet(track->number, track->epoch);
}

/* False unless @tid is the last thread to have run some vCPU. It sets all but the sheet. */
static __always_inline bool track_thread(struct track *track, __u32 tid)
{
	const __u16 *entry = thread_entry(tid);

	*track = (struct track){ .number = entry ? *entry & THREAD_SLOT : 0 };
	if (!track->number)
		return false;
	track->slot = slot_at(track->number);
	track->epoch = READ_ONCE(control.epoch);
	return track->slot && (__u32)track->slot->pid_tgid == tid;
}

static __always_inline bool track_current(struct track *track)
{
	__u64 pid_tgid = bpf_get_current_pid_tgid();

	return track_thread(track, pid_tgid) && track->slot->pid_tgid == pid_tgid;
}

static __always_inline bool is_wanted(void)
{
	const __u16 *entry;

	if (!READ_ONCE(control.epoch))
		return false;
	if (!settings.follow)
		return true;
	entry = thread_entry(bpf_get_current_pid_tgid());
	return entry && *entry & THREAD_FOLLOWED;
}

static __always_inline void credit_early_wake(struct sheet *sheet, __u64 pid_tgid)
{
	struct early_wake *wake = early_wake(pid_tgid);

	if (!wake || wake->pid_tgid != pid_tgid)
		return;
	spend(sheet, PART_UNKNOWN, wake->began_ns);
	spend(sheet, PART_SLEEP, wake->ended_ns);
	wake->pid_tgid = 0;
}

/* The current thread runs the vCPU @id from now on. Returns its slot, or 0 if all are taken. */
__noinline int adopt_vcpu(__s32 id, __u32 epoch)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	__u64 born_ns = BPF_CORE_READ(task, group_leader, start_time);
	__u64 pid_tgid = bpf_get_current_pid_tgid();
	__u64 hash = ((pid_tgid >> 32) * GOLDEN + (__u32)id) * GOLDEN;
	struct message message = { .type = MESSAGE_THREAD, .value = pid_tgid };
	struct track track = { .epoch = epoch };
	__u16 *entry = thread_entry(pid_tgid);

	if (!entry)
		return 0;
	track.number = find_slot(hash, pid_tgid >> 32, id, born_ns);
	if (!track.number)
		track.number = claim_slot(hash);
	track.slot = slot_at(track.number);
	if (!track.slot)
		return 0;
	track.slot->vcpu_id = id;
	track.slot->born_ns = born_ns;
	track.slot->pid_tgid = pid_tgid;
	open_sheet(&track);
	track.sheet->position.ended = false;
	if (track.sheet->position.part == PART_UNKNOWN)
		credit_early_wake(track.sheet, pid_tgid);

	/* If the ring is full, user space finds the slot at the interval's end. */
	message.slot = track.number;
	if (!(*entry & THREAD_SLOT))
		send(&message, true);
	*entry = (*entry & THREAD_FOLLOWED) | track.number;
	return track.number;
}

/* An exit that finds no slot counts as lost. */
static __always_inline bool track_adopt(struct track *track, __s32 id, bool is_exit)
{
	track->epoch = READ_ONCE(control.epoch);
	track->number = adopt_vcpu(id, track->epoch);
	track->slot = slot_at(track->number);
	if (!track->slot && is_exit)
		__sync_fetch_and_add(&control.sides[track->epoch & 1].lost, 1);
	return track->slot;
}

/* As hist_bucket(), for less than 2^32. There is no instruction that counts leading zeros. */
static __always_inline __u64 bucket_of(__u64 ns)
{
	__u64 shift = 0;

#pragma unroll
	for (__u64 step = 16; step; step /= 2) {
		/* The sign of a difference, since a branch would double the verifier's work. */
		__u64 more = (4ULL << step) - 1 - ns;

		barrier_var(more);
		more = (__s64)more >> 63 & step;
		ns >>= more;
		shift += more;
	}
	return 4 * shift + ns;
}

static __always_inline void add_duration(struct row *row, __u64 ns)
{
	__u64 bucket = bucket_of(ns), square = ns * ns;

	barrier_var(bucket);
	if (bucket < ROW_BUCKETS)
		row->hist[bucket]++;
	if (!row->timed++ || ns < row->min_ns)
		row->min_ns = ns;
	if (ns > row->max_ns)
		row->max_ns = ns;
	row->total_ns += ns;
	row->squares_low += square;
	if (row->squares_low < square)
		row->squares_high++;
}

/* Sends the sheet's open exit through the ring. */
__noinline int send_exit(__u32 number, __u32 epoch, __u32 type, __u64 ns)
{
	struct message message = { .type = type, .slot = number, .epoch = epoch, .value = ns };
	struct slot *slot = slot_at(number);

	if (!slot)
		return 0;
	message.sample = slot->sheets[epoch & 1].position.open;
	if (!send(&message, false))
		__sync_fetch_and_add(&control.sides[epoch & 1].lost, 1);
	return 0;
}

/* Only an exit that displaces one of the interval's slowest is sent. */
__noinline int note_slow(__u32 number, __u32 epoch, __u64 ns)
{
	struct slot *slot = slot_at(number);
	struct totals *totals;
	__u64 displaced = ns;

	if (!slot)
		return 0;
	totals = &slot->sheets[epoch & 1].totals;
	totals->slow_seen++;
	if (ns <= totals->slowest_ns[SHEET_SLOW - 1])
		return 0;
	for (int i = 0; i < SHEET_SLOW; i++) {
		__u64 kept = totals->slowest_ns[i];

		if (displaced > kept) {
			totals->slowest_ns[i] = displaced;
			displaced = kept;
		}
	}
	return send_exit(number, epoch, MESSAGE_SLOW, ns);
}

/* Counts the open exit, whose cause is final by now. @ns is its duration, or NO_VALUE. */
static __always_inline void close_exit(const struct track *track, __u64 ns)
{
	struct sheet *sheet = track->sheet;
	struct sample *open = &sheet->position.open;
	struct row *row = NULL;

	if (ns != NO_VALUE && ns > settings.slower_than_ns && !(open->key.flags & KEY_HALT))
		note_slow(track->number, track->epoch, ns);
	if (open->epoch != track->epoch) {
		sheet->totals.carried = *open;
		sheet->totals.carried_ns = ns;
		open->epoch = 0;
		return;
	}
	if (ns == NO_VALUE || !(ns >> 32))
		row = find_row(track->number, sheet, track->epoch);
	if (!row) {
		send_exit(track->number, track->epoch, MESSAGE_EXIT, ns);
	} else {
		row->exits++;
		if (settings.level >= LEVEL_TIMES) {
			row->esr = open->esr;
			row->to_vmm += open->to_vmm;
			if (ns != NO_VALUE)
				add_duration(row, ns);
		}
	}
	open->epoch = 0;
}

/* The part of time that the vCPU is in, once it has been seen to enter or exit. */
static __always_inline __u32 current_part(const struct slot *slot, const struct sample *open)
{
	bool watched = settings.level >= LEVEL_CAUSES;

	if (slot->schedule == SCHEDULE_WAITING)
		return PART_WAIT;
	if (!open->epoch)
		return PART_GUEST;
	if (!(open->key.flags & KEY_HALT))
		return slot->in_vmm ? PART_VMM : PART_HOST;
	if (slot->schedule == SCHEDULE_ASLEEP)
		return PART_SLEEP;
	if (slot->in_vmm)
		return watched ? PART_VMM : PART_SLEEP;
	if (slot->woken)
		return PART_HOST;
	return watched ? PART_POLL : PART_SLEEP;
}

/* Call this after a change to the vCPU's state. */
static __always_inline void move_on(const struct track *track, __u64 now_ns)
{
	struct position *position = &track->sheet->position;

	spend(track->sheet, position->part, now_ns);
	position->part = current_part(track->slot, &position->open);
}

static __always_inline void on_entry(struct track *track)
{
	__u64 now_ns = bpf_ktime_get_ns();
	struct position *position;

	open_sheet(track);
	position = &track->sheet->position;
	spend(track->sheet, position->part, now_ns);
	if (position->open.epoch) {
		__u64 began_ns = position->open.began_ns;

		close_exit(track, now_ns >= began_ns ? now_ns - began_ns : NO_VALUE);
	}
	position->part = PART_GUEST;
	track->slot->in_vmm = false;
	track->slot->woken = false;
	track->slot->schedule = SCHEDULE_RUNNING;
}

/* Returns the new exit, for the caller to describe before it calls end_exit(). */
static __always_inline struct sample *begin_exit(struct track *track)
{
	struct position *position;
	struct sample *open;

	open_sheet(track);
	position = &track->sheet->position;
	open = &position->open;
	if (settings.level >= LEVEL_TIMES) {
		__u64 now_ns = bpf_ktime_get_ns();
		__u32 part = position->part;

		/*
		 * Either an entry would have been seen, had there been one; or it is VMX in
		 * Linux 5.10, which goes back in from its fast path with no entry event.
		 */
		if (part == PART_UNKNOWN || part == PART_HOST)
			part = PART_GUEST;
		spend(track->sheet, part, now_ns);
		if (open->epoch)
			close_exit(track, NO_VALUE);
		open->began_ns = now_ns;
		open->wait_ns = 0;
		open->cpu = bpf_get_smp_processor_id();
		open->to_vmm = false;
		open->esr = NO_VALUE;
	}
	open->key = (struct exit_key){};
	open->epoch = track->epoch;
	track->sheet->totals.exits++;
	track->slot->in_vmm = false;
	track->slot->woken = false;
	track->slot->schedule = SCHEDULE_RUNNING;
	return open;
}

static __always_inline void end_exit(const struct track *track)
{
	struct position *position = &track->sheet->position;

	if (settings.level == LEVEL_COUNTS)
		close_exit(track, NO_VALUE);
	else if (!(position->open.key.flags & KEY_HALT))
		position->part = PART_HOST;
	else
		position->part = settings.level >= LEVEL_CAUSES ? PART_POLL : PART_SLEEP;
}

/* False if a companion event can no longer be about an exit of the current thread. */
static __always_inline bool track_companion(struct track *track)
{
	if (!track_current(track) || track->slot->in_vmm)
		return false;
	open_sheet(track);
	return true;
}

#endif
