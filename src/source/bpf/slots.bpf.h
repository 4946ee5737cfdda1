/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_SLOTS_BPF_H
#define KVMTOP_SOURCE_BPF_SLOTS_BPF_H

/* Finding the slot of a thread's vCPU, and the side of it that belongs to the open interval. */

#include "source/bpf/kernel.bpf.h"

#define GOLDEN 0x9e3779b97f4a7c15ULL

#define READ_ONCE(x)         (*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile typeof(x) *)&(x) = (value))

CORE_INLINE struct slot *slot_at(uint32_t number)
{
	return slot_by(&number);
}

/* 0 if it cannot be read. The hosts that have BPF programs are little-endian. */
CORE_INLINE uint64_t read_member(uint64_t address, const volatile struct field *member)
{
	uint64_t value = 0;

	bpf_probe_read_kernel(&value, member->size, (void *)(address + member->offset));
	return value;
}

/* User space is woken only for what is @urgent, or when the ring begins to fill. */
CORE_INLINE bool send(void *message, uint64_t size, bool urgent)
{
	if (!control.woken && ring_used() > settings.ring_bytes / 8)
		urgent = control.woken = true;
	return ring_write(message, size, urgent);
}

/*
 * A try-lock made of atomic addition, since Linux 5.10 has no other atomic operation. Whoever adds
 * second reads 2 or more, so there is never more than one winner.
 */
CORE_INLINE bool claim(uint32_t *claims)
{
	if (READ_ONCE(*claims))
		return false;
	__sync_fetch_and_add(claims, 1);
	if (READ_ONCE(*claims) == 1)
		return true;
	__sync_fetch_and_add(claims, -1);
	return false;
}

CORE_INLINE union bucket *thread_bucket(uint32_t tid)
{
	return &control.threads[tid % THREAD_BUCKETS];
}

CORE_INLINE union bucket *vcpu_bucket(uint64_t vcpu)
{
	uint64_t index = vcpu * GOLDEN >> 48;

	OPAQUE(index);
	return &control.vcpus[index % VCPU_BUCKETS];
}

/* The slot of the vCPU that @tid ran last, unless another thread has taken that over; else 0. */
RARE_FUNCTION search_thread(uint32_t tid)
{
	const union bucket *bucket = thread_bucket(tid);

	for (int i = 0; tid && i < 4; i++) {
		const struct slot *slot = slot_at(bucket->slots[i]);

		if (slot && (uint32_t)slot->pid_tgid == tid)
			return bucket->slots[i];
	}
	return 0;
}

/* The same, quickly for the threads that are no vCPUs and for most that are. */
CORE_INLINE struct slot *slot_of_thread(uint32_t tid)
{
	const union bucket *bucket = thread_bucket(tid);
	struct slot *slot;
	uint32_t number;

	if (likely(!bucket->any))
		return NULL;
	slot = slot_by(&bucket->first);
	if (likely(slot && tid && (uint32_t)slot->pid_tgid == tid))
		return slot;
	number = search_thread(tid);
	return number ? slot_at(number) : NULL;
}

CORE_INLINE bool is_wanted(uint32_t tid)
{
	const uint64_t *word;

	if (!READ_ONCE(control.epoch))
		return false;
	if (!settings.follow)
		return true;
	word = followed_word(tid);
	return word && bit(*word, tid % 64);
}

/* An address can come again for another vCPU. */
CORE_INLINE bool holds_vcpu(const struct slot *slot, uint64_t vcpu, int32_t id)
{
	return slot->vcpu == vcpu &&
	       (slot->vcpu_id == id || id == UNKNOWN_ID || slot->vcpu_id == UNKNOWN_ID) &&
	       (!settings.kvm.size || read_member(vcpu, &settings.kvm) == slot->kvm);
}

RARE_FUNCTION claim_slot(void)
{
	uint64_t first = READ_ONCE(control.next_free);

	if (first > SLOTS_MAX)
		return 0;
	for (uint32_t i = 0; i < CLAIM_ATTEMPTS; i++) {
		uint32_t number = control.free_slots[first + i];
		struct slot *slot = slot_at(number);

		if (!number || !slot)
			break;
		if (claim(&slot->claims)) {
			control.next_free = first + i + 1;
			__sync_fetch_and_add(&control.slots_claimed, 1);
			return number;
		}
	}
	return 0;
}

/* The slot that the vCPU has from an earlier thread of this process, else a new one; or 0. */
RARE_FUNCTION slot_for_vcpu(uint64_t vcpu, int32_t id, uint32_t pid)
{
	uint64_t born_ns = current_process_born_ns();
	union bucket *bucket = vcpu_bucket(vcpu);
	uint32_t number, way = 0;
	struct slot *slot;

	for (int i = 3; i >= 0; i--) {
		slot = slot_at(bucket->slots[i]);
		if (!slot || !slot->pid_tgid || slot->retired || vcpu_bucket(slot->vcpu) != bucket)
			way = i;
		else if (holds_vcpu(slot, vcpu, id) && slot->pid_tgid >> 32 == pid &&
			 slot->born_ns == born_ns)
			return bucket->slots[i];
	}
	number = claim_slot();
	slot = slot_at(number);
	if (!number || !slot)
		return 0;
	slot->number = number;
	slot->vcpu = vcpu;
	slot->vcpu_id = id;
	slot->born_ns = born_ns;
	if (settings.kvm.size)
		slot->kvm = read_member(vcpu, &settings.kvm);
	if (settings.svm.is_protected.size)
		slot->hides_pc = read_member(vcpu, &settings.svm.is_protected);
	bucket->slots[way & 3] = number;
	return number;
}

/* Makes @tid lead to slot @number, which may be 0. */
RARE_FUNCTION index_thread(uint32_t tid, uint32_t number)
{
	union bucket *bucket = thread_bucket(tid);
	uint32_t way = 0;

	for (int i = 3; i >= 0; i--) {
		const struct slot *slot = slot_at(bucket->slots[i]);
		uint32_t holder = slot ? slot->pid_tgid : 0;

		if (!holder || holder == tid || (holder ^ tid) % THREAD_BUCKETS) {
			bucket->slots[i] = 0;
			way = i;
		}
	}
	if (number)
		bucket->slots[way & 3] = number;
	return 0;
}

/* Exits have the first claim on the ring. */
RARE_FUNCTION send_command(uint32_t number)
{
	if (ring_used() + sizeof(struct command_message) <= settings.ring_bytes / 4)
		ring_write_command(number);
	return 0;
}

/*
 * Begins the side of @epoch. User space takes its own copy of the state past each edge, and reports
 * what comes out. Here the state makes the same steps, to arrive at the same place.
 */
RARE_FUNCTION turn_side(uint32_t number, uint32_t epoch)
{
	uint64_t edge_ns = control.edge_ns[epoch & 1];
	struct slot *slot = slot_at(number);
	bool causes = settings.level >= LEVEL_CAUSES, counted;
	struct slot_side *side, *other;

	if (!slot)
		return 0;
	side = &slot->sides[epoch & 1];
	other = &slot->sides[~epoch & 1];
	if (other->epoch > side->epoch)
		side->state = other->state;
	else if (!side->epoch)
		vcpu_begin(&side->state, edge_ns, causes);
	side->state.hides_pc |= slot->hides_pc;
	side->chunk = number / CHUNK_BLOCKS;
	side->index = number % CHUNK_BLOCKS * 2 + (epoch & 1);
	vcpu_reach_edge(&side->state, edge_ns, control.poll_limit_ns);
	counted = vcpu_counts_at_edge(&side->state, causes && other->epoch == epoch - 1);
	vcpu_pass_edge(&side->state, edge_ns, counted);
	side->exits_sent = side->rows_sent = 0;
	side->slower_than_ns = settings.slower_than_ns;
	side->slow_seen = 0;
	__builtin_memset(side->slowest_ns, 0, sizeof(side->slowest_ns));
	side->epoch = epoch;
	return 0;
}

/* Chooses the epoch for the rest of this run. close_side() must follow. */
CORE_INLINE struct slot_side *open_side(struct slot *slot)
{
	struct slot_side *side;
	uint64_t epoch;

	WRITE_ONCE(slot->busy, true);
	epoch = READ_ONCE(control.epoch);
	side = &slot->sides[epoch & 1];
	OPAQUE(side);
	if (unlikely(side->epoch != epoch))
		turn_side(slot->number, epoch);
	return side;
}

CORE_INLINE void close_side(struct slot *slot)
{
	COMPILER_BARRIER();
	WRITE_ONCE(slot->busy, false);
}

/* Takes the vCPU to @cpu, and puts what it did on the one before into a row. */
RARE_FUNCTION change_cpu(uint32_t number, uint32_t epoch, uint64_t now_ns, int32_t cpu)
{
	struct cpu_row left = { .head = { MESSAGE_CPU, number, epoch } }, *row;
	struct slot *slot = slot_at(number);
	struct vcpu_state *state;
	struct counts *counts;

	if (!slot)
		return 0;
	state = &slot->sides[epoch & 1].state;
	if (state->elsewhere.cpu == UNKNOWN_ID) {
		state->elsewhere.cpu = cpu;
		return 0;
	}
	vcpu_change_cpu(state, now_ns, cpu, &left.share);
	if (!cpu_share_has_news(&left.share))
		return 0;
	counts = counts_of(&slot->sides[epoch & 1]);
	row = counts ? &counts->cpus[(uint32_t)left.share.cpu % CPU_ROWS] : NULL;
	if (row && !row->head.type)
		*row = left;
	else if (row && row->share.cpu == left.share.cpu)
		cpu_share_add(&row->share, &left.share);
	else if (ring_used() >= settings.ring_bytes / 4 * 3 || !send(&left, sizeof(left), false))
		__sync_fetch_and_add(&control.dropped, 1);
	return 0;
}

/* A CPU keeps its history only while a vCPU waits for it. @cpu is UNKNOWN_ID for none. */
CORE_INLINE void wait_for(struct slot *slot, int32_t cpu)
{
	struct cpu_history *history = slot->awaited ? history_at(slot->awaited - 1) : NULL;

	if (history)
		__sync_fetch_and_add(&history->waiters, -1);
	slot->awaited = cpu + 1;
	history = slot->awaited ? history_at(cpu) : NULL;
	if (history)
		__sync_fetch_and_add(&history->waiters, 1);
}

/*
 * The slot of the vCPU that the current thread has loaded, or 0. @id is the vCPU's, where the event
 * tells it. An exit that finds no slot counts as lost.
 */
RARE_FUNCTION follow_vcpu(int32_t id, int is_exit)
{
	uint64_t pid_tgid = bpf_get_current_pid_tgid(), vcpu;
	struct slot *slot = slot_of_thread(pid_tgid);
	bool is_known = slot && slot->pid_tgid == pid_tgid;

	if (!is_known && !is_wanted(pid_tgid))
		return 0;
	vcpu = current_notifier() - settings.notifier.offset;
	if (id == UNKNOWN_ID && settings.vcpu_id.size)
		id = read_member(vcpu, &settings.vcpu_id);
	if (!slot || !is_known || !holds_vcpu(slot, vcpu, id)) {
		struct thread_message message = { .pid_tgid = pid_tgid };

		message.head.slot = slot_for_vcpu(vcpu, id, pid_tgid >> 32);
		slot = slot_at(message.head.slot);
		if (!slot || !message.head.slot) {
			if (is_exit)
				__sync_fetch_and_add(&control.lost, 1);
			return 0;
		}
		index_thread(pid_tgid, message.head.slot);
		slot->ended_pid_tgid = 0;
		slot->asleep = false;
		if (settings.level >= LEVEL_CAUSES) {
			wait_for(slot, UNKNOWN_ID);
			change_cpu(slot->number, open_side(slot)->epoch, 0,
				   bpf_get_smp_processor_id());
			close_side(slot);
		}
		if (!slot->pid_tgid)
			send_command(message.head.slot);
		/* If the ring is full, user space finds the slot at the interval's end. */
		if (slot->pid_tgid != pid_tgid) {
			slot->pid_tgid = pid_tgid;
			send(&message, sizeof(message), !is_known);
		}
	}
	if (id != UNKNOWN_ID)
		slot->vcpu_id = id;
	slot->runner = pid_tgid;
	slot->source = settings.arm64.x0.size ? vcpu + settings.arm64.x0.offset : 0;
	return slot->number;
}

/* A thread can change its vCPU only between two KVM_RUNs, so most events read nothing of it. */
CORE_INLINE struct slot *running_slot(int32_t id, bool is_exit)
{
	uint64_t pid_tgid = bpf_get_current_pid_tgid();
	struct slot *slot = slot_by(&thread_bucket(pid_tgid)->first);
	uint32_t number;

	if (likely(slot && slot->runner == pid_tgid && (id == UNKNOWN_ID || slot->vcpu_id == id)))
		return slot;
	number = follow_vcpu(id, is_exit);
	return number ? slot_at(number) : NULL;
}

/* No VMM replaces a vCPU, or loads its state, in less time than this. */
#define BRIEF_NS 200000

/* The same at an entry, where most threads come back from the VMM to the vCPU that they left. */
CORE_INLINE struct slot *entering_slot(uint64_t now_ns)
{
	uint64_t pid_tgid = bpf_get_current_pid_tgid();
	struct slot *slot = slot_by(&thread_bucket(pid_tgid)->first);
	uint32_t number;

	if (likely(slot && slot->runner == pid_tgid))
		return slot;
	if (slot && slot->pid_tgid == pid_tgid && now_ns - slot->returned_ns < BRIEF_NS &&
	    current_notifier_is(slot->vcpu + settings.notifier.offset)) {
		slot->runner = pid_tgid;
		return slot;
	}
	number = follow_vcpu(UNKNOWN_ID, false);
	return number ? slot_at(number) : NULL;
}

/* The slot of the vCPU that the current thread ran last, for an event that any thread may emit. */
CORE_INLINE struct slot *current_slot(void)
{
	uint64_t pid_tgid = bpf_get_current_pid_tgid();
	struct slot *slot = slot_by(&thread_bucket(pid_tgid)->first);

	return likely(slot && slot->pid_tgid == pid_tgid) && pid_tgid ? slot
								      : slot_of_thread(pid_tgid);
}

#endif
