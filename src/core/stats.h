/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_CORE_STATS_H
#define KVMTOP_CORE_STATS_H

/* The numbers of one key, and what one exit adds to them. */

#include "core/exit.h"

/* A sum that needs 128 bits. Both halves are UNKNOWN if it is. */
struct wide_sum {
	uint64_t low, high;
};

struct stats {
	uint64_t exits;  /* that began in the interval */
	uint64_t to_vmm; /* returns to user space from such exits */
	uint64_t timed;  /* durations that ended in the interval; all below describes these */
	uint64_t total_ns;
	uint64_t halt_ns;        /* the part of total_ns that came from halts, which is no cost */
	uint64_t wait_ns;        /* the part of total_ns spent waiting for a CPU; or UNKNOWN */
	uint64_t halt_wait_ns;   /* the part of that which is in halt_ns too; or UNKNOWN */
	uint64_t min_ns;         /* UNKNOWN if timed is 0 */
	uint64_t max_ns;         /* likewise in a snapshot; but counting starts from 0 */
	struct wide_sum squares; /* of the durations, in ns^2 */
};

CORE_INLINE void wide_add(struct wide_sum *sum, uint64_t low, uint64_t high)
{
	sum->low += low;
	if (unlikely(high || sum->low < low))
		sum->high += high + (sum->low < low);
}

CORE_INLINE void wide_add_square(struct wide_sum *sum, uint64_t value)
{
	uint64_t high = value >> 32, cross;

	if (likely(!high)) {
		uint64_t square = value * value, low = sum->low + square;

		OPAQUE(low);
		sum->low = low;
		if (unlikely(low < square))
			sum->high++;
		return;
	}
	value = (uint32_t)value;
	cross = high * value;
	wide_add(sum, value * value, high * high);
	wide_add(sum, cross << 33, cross >> 31);
}

/* As stats_count(), less the parts that come from halts, which BPF derives from a row's key. */
CORE_INLINE void stats_count_whole(struct stats *stats, const struct exit *exit, uint64_t ns)
{
	stats->exits += exit->uncounted;
	if (unlikely(exit->to_vmm))
		stats->to_vmm++;
	if (unlikely(ns == UNKNOWN))
		return;
	stats->timed++;
	stats->total_ns += ns;
	if (unlikely(exit->wait_ns))
		add_or_unknown(&stats->wait_ns, exit->wait_ns);
	if (unlikely(ns < stats->min_ns))
		stats->min_ns = ns;
	if (unlikely(ns > stats->max_ns))
		stats->max_ns = ns;
	wide_add_square(&stats->squares, ns);
}

/* @stats begins as all zero, but for a min_ns of UNKNOWN. @ns is the duration, or UNKNOWN. */
CORE_INLINE void stats_count(struct stats *stats, const struct exit *exit, uint64_t ns)
{
	stats_count_whole(stats, exit, ns);
	if (exit_is_halt(exit) && ns != UNKNOWN) {
		stats->halt_ns += ns;
		add_or_unknown(&stats->halt_wait_ns, exit->wait_ns);
	}
}

#endif
