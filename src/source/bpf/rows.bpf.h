/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_ROWS_BPF_H
#define KVMTOP_SOURCE_BPF_ROWS_BPF_H

/*
 * Counting an exit. A vCPU's rows hold its hot keys; the exits of other keys go through the ring,
 * to the same table that the other sources fill. Only where the ring is crowded do they count under
 * their reason alone, and then each vCPU still has a share of it that no other can take.
 */

#include "source/bpf/slots.bpf.h"

#define VOTES_TO_WIN 3

/* What one vCPU may send in an interval while the ring is over half full. */
#define CROWDED_EXITS 256
#define CROWDED_ROWS  16

/*
 * How much of the ring each may fill. A flood of exits must leave room for the row that a hot key
 * displaces, and the last quarter is for what has nowhere else to go.
 */
#define EXIT_EIGHTHS 5
#define ROW_EIGHTHS  6

/* As hist_bucket(), for less than 2^32. There is no instruction that counts leading zeros. */
CORE_INLINE uint64_t scaled_bucket_of(uint64_t ns)
{
	uint64_t step = ns >> TABLE_STEP_BITS, bucket = -32;

	if (ns < 4)
		return ns;
	/* Eight bits are 32 buckets. */
	if (step >= TABLE_STEPS)
		bucket = step < TABLE_STEPS << 8 ? 32 : 64;
	step = step < TABLE_STEPS ? ns << (8 - TABLE_STEP_BITS) : step >> bucket / 4;
	OPAQUE(step);
	return bucket + settings.buckets[step % TABLE_STEPS];
}

CORE_INLINE void add_duration(struct row *row, uint64_t ns)
{
	uint64_t step = ns >> TABLE_STEP_BITS, bucket;

	OPAQUE(step);
	if (likely(step < TABLE_STEPS) && likely((bucket = settings.buckets[step]) < ROW_BUCKETS)) {
		row->hist[bucket]++;
		COMPILER_BARRIER();
		return;
	}
	bucket = scaled_bucket_of(ns);
	OPAQUE(bucket);
	if (bucket < ROW_BUCKETS)
		row->hist[bucket]++;
}

CORE_INLINE uint64_t set_of(const struct key *key, unsigned int set_bits)
{
	uint64_t set = (key->head + key->value) * GOLDEN >> (64 - set_bits);

	OPAQUE(set);
	return set;
}

CORE_INLINE struct counts *counts_at(uint32_t number, uint32_t epoch)
{
	const struct slot *slot = slot_at(number);

	return slot ? counts_of(&slot->sides[epoch & 1]) : NULL;
}

/* Returns the votes that @key has now. */
CORE_INLINE uint32_t vote(struct challenger *challenger, const struct key *key)
{
	if (!challenger->votes)
		challenger->key = *key;
	if (key_equal(&challenger->key, key))
		return ++challenger->votes;
	challenger->votes--;
	return 0;
}

/* A PC that loses its row takes its exits with it, so the challenger must have more. */
RARE_FUNCTION place_pc(uint32_t number, uint32_t epoch, uint64_t head, uint64_t pc)
{
	const struct key key = { .head = head, .value = pc };
	uint64_t index = set_of(&key, PC_SET_BITS);
	struct counts *counts = counts_at(number, epoch);
	struct key_row *set, *weakest;
	uint32_t votes = 1;

	if (!counts)
		return 0;
	weakest = set = counts->pcs[index];
	for (int i = 1; i < SET_ROWS; i++) {
		if (set[i].count < weakest->count)
			weakest = &set[i];
	}
	if (weakest->count)
		votes = vote(&counts->pc_challengers[index], &key);
	if (votes > weakest->count) {
		*weakest = (struct key_row){ key, votes };
		counts->pc_challengers[index].votes = 0;
	}
	return 0;
}

CORE_INLINE void count_pc(const struct slot *slot, const struct slot_side *side,
			  struct counts *counts)
{
	const struct key key = pc_key(&side->state.exit);
	struct key_row *set = counts->pcs[set_of(&key, PC_SET_BITS)];

	OPAQUE(set);
#pragma unroll
	for (int i = 0; i < SET_ROWS; i++) {
		if (likely(key_equal(&set[i].key, &key))) {
			set[i].count++;
			return;
		}
	}
	place_pc(slot->number, side->epoch, key.head, key.value);
}

CORE_INLINE void add_to_row(const struct slot *slot, const struct slot_side *side,
			    struct counts *counts, struct row *row, uint64_t ns)
{
	const struct exit *exit = &side->state.exit;

	OPAQUE(row);
	stats_count_whole(&row->stats, exit, ns);
	if (ns != UNKNOWN)
		add_duration(row, ns);
	last_exits_add(&counts->last, exit, ns);
	if (unlikely(exit->pc != row->pc) && exit->uncounted) {
		row->other_pcs++;
		count_pc(slot, side, counts);
	}
}

CORE_INLINE struct row *find_row(struct counts *counts, const struct key *wanted)
{
	const struct key key = *wanted;
	struct row *set = ((struct row(*)[SET_ROWS])counts->rows)[set_of(&key, ROW_SET_BITS)];

	OPAQUE(set);
#pragma unroll
	for (int i = 0; i < SET_ROWS; i++) {
		if (likely(set->key.head == key.head) && likely(set->key.value == key.value))
			return set;
		set++;
		OPAQUE(set);
	}
	return NULL;
}

/* Whether there is room within the first @eighths of the ring. */
CORE_INLINE bool may_send(uint16_t *sent, uint32_t share, uint32_t eighths)
{
	uint64_t used = ring_used();

	if (used < settings.ring_bytes / 2)
		return true;
	if (used >= settings.ring_bytes / 8 * eighths || *sent >= share)
		return false;
	++*sent;
	return true;
}

/* The first of @count rows that has @key or is unused, which then gets it; else NULL. */
CORE_INLINE struct row *take_row(struct row *rows, int count, const struct key *key,
				 const struct exit *exit)
{
	for (int i = 0; i < count; i++) {
		if (rows[i].key.head == HEAD_UNUSED) {
			rows[i].key = *key;
			rows[i].esr = exit->esr;
			rows[i].pc = exit->pc;
			rows[i].other_pcs = 0;
		}
		if (key_equal(&rows[i].key, key))
			return &rows[i];
	}
	return NULL;
}

/* Sends a row to user space, and leaves it unused. */
RARE_FUNCTION vacate_row(uint32_t number, uint32_t epoch, uint64_t index)
{
	struct counts *counts = counts_at(number, epoch);
	struct row *row;

	if (!counts)
		return false;
	row = &counts->rows[index % KEY_ROWS];
	OPAQUE(row);
	row->head = (struct message_head){ MESSAGE_ROW, number, epoch };
	if (!send(row, sizeof(*row), false))
		return false;
	__builtin_memset(&row->stats, 0, sizeof(row->stats));
	__builtin_memset(row->hist, 0, sizeof(row->hist));
	row->stats.min_ns = UNKNOWN;
	row->key.head = HEAD_UNUSED;
	return true;
}

/* NULL if the exit is to go through the ring. */
CORE_INLINE struct row *place_row(const struct slot *slot, struct slot_side *side,
				  struct counts *counts)
{
	const struct exit *exit = &side->state.exit;
	struct key key = exit->key;
	uint64_t set = set_of(&key, ROW_SET_BITS);
	struct challenger *challenger = &counts->challengers[set];
	struct row *row = take_row(&counts->rows[set * SET_ROWS], SET_ROWS, &key, exit);

	if (row)
		return row;
	/* The rows leave in turn: one that is still hot soon wins its way back. */
	if (vote(challenger, &key) >= VOTES_TO_WIN &&
	    may_send(&side->rows_sent, CROWDED_ROWS, ROW_EIGHTHS) &&
	    vacate_row(slot->number, side->epoch, set * SET_ROWS + challenger->wins++ % SET_ROWS)) {
		challenger->votes = 0;
		return take_row(&counts->rows[set * SET_ROWS], SET_ROWS, &key, exit);
	}
	if (may_send(&side->exits_sent, CROWDED_EXITS, EXIT_EIGHTHS))
		return NULL;
	key.kind = key.kind == KIND_NONE ? KIND_NONE : KIND_OTHER;
	key.value = 0;
	return take_row(&counts->rows[KEY_ROWS], REASON_ROWS, &key, exit);
}

/* Sends the side's exit through the ring. */
RARE_FUNCTION send_exit(uint32_t number, uint32_t epoch, uint32_t type, uint64_t ns)
{
	struct message message = { .head = { type, number, epoch }, .value = ns };
	struct slot *slot = slot_at(number);
	const struct vcpu_state *state;
	const struct holder *holder;

	if (!slot)
		return 0;
	state = &slot->sides[epoch & 1].state;
	holder = vcpu_main_holder(state);
	message.exit = state->exit;
	if (holder)
		message.holder = *holder;
	if (!send(&message, sizeof(message), false) && type != MESSAGE_SLOW)
		__sync_fetch_and_add(&control.lost, 1);
	return 0;
}

/* Counts the side's exit in any of the ways there are. */
RARE_FUNCTION count_rare_exit(uint32_t number, uint32_t epoch, uint64_t ns)
{
	struct slot *slot = slot_at(number);
	struct slot_side *side;
	struct counts *counts;
	struct row *row = NULL;

	if (!slot)
		return 0;
	side = &slot->sides[epoch & 1];
	counts = counts_of(side);
	if (!counts)
		return send_exit(number, epoch, MESSAGE_EARLY_EXIT, ns);
	if (ns == UNKNOWN || !(ns >> ROW_NS_BITS))
		row = place_row(slot, side, counts);
	if (!row) {
		last_exits_add(&counts->last, &side->state.exit, ns);
		return send_exit(number, epoch, MESSAGE_EXIT, ns);
	}
	add_to_row(slot, side, counts, row, ns);
	return 0;
}

/* Only an exit that displaces one of the interval's slowest is sent. */
RARE_FUNCTION note_slow_exit(uint32_t number, uint32_t epoch, uint64_t ns)
{
	struct slot *slot = slot_at(number);
	uint64_t displaced = ns;
	struct slot_side *side;

	if (!slot)
		return 0;
	side = &slot->sides[epoch & 1];
	side->slow_seen++;
	if (ns <= side->slowest_ns[SLOT_SLOWEST - 1])
		return 0;
	for (int i = 0; i < SLOT_SLOWEST; i++) {
		uint64_t kept = side->slowest_ns[i];

		if (displaced > kept) {
			side->slowest_ns[i] = displaced;
			displaced = kept;
		}
	}
	return send_exit(number, epoch, MESSAGE_SLOW, ns);
}

/* Counts the side's exit, whose cause is final by now. @ns is its duration, or UNKNOWN. */
CORE_INLINE void count_exit(const struct slot *slot, const struct slot_side *side, uint64_t ns)
{
	struct counts *counts = likely(!(ns >> ROW_NS_BITS)) ? counts_of(side) : NULL;
	struct row *row = likely(counts) ? find_row(counts, &side->state.exit.key) : NULL;

	if (likely(row))
		add_to_row(slot, side, counts, row, ns);
	else
		count_rare_exit(slot->number, side->epoch, ns);
	if (exit_is_slow(&side->state.exit, ns, side->slower_than_ns))
		note_slow_exit(slot->number, side->epoch, ns);
}

/* All that LEVEL_COUNTS does for an exit. */
CORE_INLINE void count_reason(struct slot *slot, uint32_t reason)
{
	const struct key key = { .reason = reason };
	struct slot_side *side = open_side(slot);
	struct counts *counts = counts_of(side);
	struct row *row = likely(counts) ? find_row(counts, &key) : NULL;

	side->state.exits++;
	if (likely(row)) {
		row->stats.exits++;
	} else {
		exit_start(&side->state.exit, reason, UNKNOWN);
		side->state.exit.uncounted = true;
		count_rare_exit(slot->number, side->epoch, UNKNOWN);
	}
	close_side(slot);
}

#endif
