/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_TABLES_BPF_H
#define KVMTOP_SOURCE_BPF_TABLES_BPF_H

/*
 * Finding a thread's slot and an exit's row.
 *
 * These are hash tables in plain arrays. The kernel's hash maps cost several times as much, and
 * user space could read them only with system calls, during which the kernel skips tracepoint
 * programs on that CPU.
 */

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "source/bpf/shared.h"

#define SLOT_PROBES 48
#define ROW_PROBES  20
#define GOLDEN      0x9e3779b97f4a7c15ULL

#ifndef likely
#define likely(x)   __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#endif

#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))

struct hlist_head {
	void *first;
} __attribute__((preserve_access_index));

struct task_struct {
	int pid;
	unsigned int __state;
	struct task_struct *group_leader;
	__u64 start_time;
	struct hlist_head preempt_notifiers;
} __attribute__((preserve_access_index));

const volatile struct settings settings = {};
struct control control = {};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_IDS / THREADS_PER_PAGE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct thread_page));
} kvmtop_threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct slot));
} kvmtop_slots SEC(".maps");

/* Each side's table of rows. User space makes them, and replaces them with larger ones. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 2);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} kvmtop_tables SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_BYTES);
} kvmtop_ring SEC(".maps");

static __always_inline __u16 *thread_entry(__u32 tid)
{
	__u32 index = tid % THREAD_IDS / THREADS_PER_PAGE;
	struct thread_page *page = bpf_map_lookup_elem(&kvmtop_threads, &index);

	return page ? &page->entries[tid % THREADS_PER_PAGE] : NULL;
}

/* NULL for number 0. */
static __always_inline struct slot *slot_at(__u32 number)
{
	__u32 index = number - 1;

	return bpf_map_lookup_elem(&kvmtop_slots, &index);
}

/*
 * A try-lock made of atomic addition, since Linux 5.10 has no other atomic operation. Whoever adds
 * second reads 2 or more, so there is never more than one winner.
 */
static __always_inline bool claim(__u32 *claims)
{
	if (READ_ONCE(*claims))
		return false;
	__sync_fetch_and_add(claims, 1);
	if (READ_ONCE(*claims) == 1)
		return true;
	__sync_fetch_and_add(claims, -1);
	return false;
}

/* Double hashing. The step is odd, so it suits a table whose size is a power of two. */
static __always_inline __u32 probe(__u64 hash, __u32 attempt, __u32 mask)
{
	return ((hash >> 40) + attempt * (hash >> 20 | 1)) & mask;
}

/* User space is woken only for what is urgent, or when the ring is half full. */
static __always_inline bool send(struct message *message, bool urgent)
{
	if (bpf_ringbuf_query(&kvmtop_ring, BPF_RB_AVAIL_DATA) > RING_BYTES / 2)
		urgent = true;
	return !bpf_ringbuf_output(&kvmtop_ring, message, sizeof(*message),
				   urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/*
 * Functions that are not static are verified once, whoever calls them, and that keeps loading
 * quick. They can take only numbers.
 *
 * The slot that this process's vCPU @id has from an earlier thread, or 0. One process can have
 * several VMs, with the same ids: a vCPU that is not out in the VMM must be another's.
 */
__noinline int find_slot(__u64 hash, __u32 pid, __s32 id, __u64 born_ns)
{
	for (__u32 attempt = 0; attempt < SLOT_PROBES; attempt++) {
		__u32 number = probe(hash, attempt, settings.slot_mask) + 1;
		struct slot *slot = slot_at(number);

		if (slot && slot->pid_tgid >> 32 == pid && slot->vcpu_id == id &&
		    slot->born_ns == born_ns && slot->in_vmm && !slot->retired)
			return number;
	}
	return 0;
}

__noinline int claim_slot(__u64 hash)
{
	for (__u32 attempt = 0; attempt < SLOT_PROBES; attempt++) {
		__u32 number = probe(hash, attempt, settings.slot_mask) + 1;
		struct slot *slot = slot_at(number);

		if (slot && claim(&slot->claims)) {
			__sync_fetch_and_add(&control.slots_claimed, 1);
			return number;
		}
	}
	return 0;
}

static __always_inline bool has_cause(const struct exit_key *key)
{
	return key->info || key->companion;
}

/*
 * Causes may take half of the table, which leaves room for reasons. Room only shrinks during an
 * interval, so a cause that has a row has all of its exits in it.
 */
static __always_inline bool admit_cause(struct sheet *sheet, struct side *side,
					const struct exit_key *key)
{
	__u32 reason = key->code % SHEET_REASONS;

	barrier_var(reason);
	if (reason >= SHEET_REASONS || sheet->totals.causes[reason] >= SHEET_CAUSES_MAX)
		return false;
	if (side->rows_used > side->row_mask / 2) {
		side->crowded = true;
		return false;
	}
	sheet->totals.causes[reason]++;
	return true;
}

static __always_inline __u64 hash_key(const struct sheet *sheet)
{
	const struct exit_key *key = &sheet->position.open.key;
	__u64 hash = (key->head + key->info + ((__u64)sheet->number << 32)) * GOLDEN;

	return (hash + key->value[0] + (key->value[1] << 8)) * GOLDEN;
}

static __always_inline bool same_key(const struct exit_key *a, const struct exit_key *b)
{
	return !((a->head ^ b->head) | (a->info ^ b->info) | (a->value[0] ^ b->value[0]) |
		 (a->value[1] ^ b->value[1]));
}

static __always_inline struct row *row_at(void *table, __u32 index)
{
	return bpf_map_lookup_elem(table, &index);
}

/* The row, counted from 1, for the key of the sheet's open exit; 0 if there is no room for one. */
__noinline int place_row(__u32 number, __u32 epoch)
{
	__u32 parity = epoch & 1;
	void *table = bpf_map_lookup_elem(&kvmtop_tables, &parity);
	struct side *side = &control.sides[epoch & 1];
	struct slot *slot = slot_at(number);
	const struct exit_key *key;
	struct sheet *sheet;
	__u64 hash;

	if (!table || !slot)
		return 0;
	sheet = &slot->sheets[epoch & 1];
	key = &sheet->position.open.key;
	hash = hash_key(sheet);
	for (__u32 attempt = 0; attempt < ROW_PROBES; attempt++) {
		__u32 index = probe(hash, attempt, side->row_mask);
		struct row *row = row_at(table, index);

		if (!row)
			break;
		if (row->owner == number && same_key(&row->key, key))
			return index + 1;
		if (!claim(&row->claims))
			continue;
		if (has_cause(key) && !admit_cause(sheet, side, key)) {
			__sync_fetch_and_add(&row->claims, -1);
			break;
		}
		__sync_fetch_and_add(&side->rows_used, 1);
		row->owner = number;
		row->key = *key;
		if (settings.level >= LEVEL_CAUSES)
			row->esr = sheet->position.open.esr;
		row->next = sheet->totals.first_row;
		sheet->totals.first_row = index + 1;
		return index + 1;
	}
	return 0;
}

/* The same, but without room it takes the cause out of the key and tries again. */
__noinline int place_row_or_other(__u32 number, __u32 epoch)
{
	int found = place_row(number, epoch);
	struct slot *slot = slot_at(number);
	struct exit_key *key;

	if (found || !slot)
		return found;
	key = &slot->sheets[epoch & 1].position.open.key;
	if (!has_cause(key))
		return 0;
	key->flags |= KEY_OTHER;
	key->companion = 0;
	key->info = key->value[0] = key->value[1] = 0;
	return place_row(number, epoch);
}

/* The row of the sheet's open exit, or NULL. Most are found at the first attempt. */
static __always_inline struct row *find_row(struct sheet *sheet)
{
	__u32 parity = sheet->epoch & 1;
	void *table = bpf_map_lookup_elem(&kvmtop_tables, &parity);
	struct row *row;

	if (!table)
		return NULL;
	row = row_at(table, probe(hash_key(sheet), 0, sheet->row_mask));
	if (likely(row && row->owner == sheet->number &&
		   same_key(&row->key, &sheet->position.open.key)))
		return row;
	return row_at(table, place_row_or_other(sheet->number, sheet->epoch) - 1);
}

#endif
