/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_TALLY_H
#define KVMTOP_MODEL_TALLY_H

/*
 * A tally is the numbers of one reason, or of one cause under a reason. A vCPU's tallies are stored
 * packed, at some 50 bytes each, which is what lets a large host keep a history. They are read with
 * a cursor, and made or summed in a tally_set.
 */

#include "arch/arch.h"
#include "base/hist.h"

/* Causes kept under one reason. The rest are summed under CAUSE_OTHER, so totals stay true. */
#define CAUSES_MAX  1024
#define CAUSE_OTHER "other"

/* For exits that a log counts without saying why. */
#define REASON_UNKNOWN "(unknown)"

struct stats {
	uint64_t exits;  /* that began in the interval */
	uint64_t to_vmm; /* returns to user space from such exits; UNKNOWN at DETAIL_COUNTS */
	uint64_t timed;  /* durations that ended in the interval; all below describes these */
	uint64_t total_ns;
	uint64_t halt_ns; /* the part of total_ns that came from halts, which is no cost */
	uint64_t min_ns;  /* UNKNOWN if timed is 0 */
	uint64_t max_ns;  /* likewise */
	double squares;   /* the sum of the squared durations, in ns^2; NaN if unknown */
};

#define STATS_EMPTY ((struct stats){ .min_ns = UNKNOWN, .max_ns = UNKNOWN })

void stats_add(struct stats *sum, const struct stats *part);
/* The quantile @q of @hist, kept within the exact minimum and maximum; UNKNOWN without samples. */
uint64_t stats_quantile(const struct stats *stats, const struct hist *hist, double q);

/* Whether these durations are mostly idleness, and so must not rank as cost. */
static inline bool stats_is_halt(const struct stats *stats)
{
	return stats->halt_ns > stats->total_ns / 2;
}

/* It borrows its names and its histogram. */
struct tally {
	const char *reason;
	const char *cause; /* NULL in the reason's own tally, which includes those of its causes */
	uint64_t esr;      /* of one of the cause's exits, or UNKNOWN */
	struct stats stats;
	struct packed_hist hist;
};

/* Immutable and shared by counting references. NULL is the empty list. */
struct tallies;

struct tallies *tallies_ref(struct tallies *tallies);
void tallies_unref(struct tallies *tallies);
size_t tallies_bytes(const struct tallies *tallies);
/* The sum of the reasons' exits. */
uint64_t tallies_exits(const struct tallies *tallies);

struct tally_cursor {
	const uint8_t *next, *end;
	struct tally tally;
};

struct tally_cursor tallies_begin(const struct tallies *tallies);
bool tallies_next(struct tally_cursor *cursor);

/* Reasons come in strcmp() order, each followed by its causes in that order; see @cursor.tally. */
#define tallies_for_each(cursor, tallies)                                                          \
	for (struct tally_cursor cursor = tallies_begin(tallies); tallies_next(&(cursor));)

/* Sums tallies by name. It is made to be used again: packing empties it and keeps its memory. */
struct tally_set;

struct tally_set *tally_set_new(void);
void tally_set_free(struct tally_set *set);

/*
 * Names are copied, and cut to EXIT_NAME_MAX. A cause does not add to its reason: add both. A cause
 * whose reason is never added is dropped.
 */
void tally_set_add(struct tally_set *set, const struct tally *tally);
void tally_set_add_all(struct tally_set *set, const struct tallies *tallies);

/* Leaves out tallies with nothing to report, and keeps each reason's CAUSES_MAX most frequent. */
struct tallies *tally_set_pack(struct tally_set *set);

/* What adding both to the empty set @scratch and packing it gives, but faster. */
struct tallies *tallies_sum(const struct tallies *a, const struct tallies *b,
			    struct tally_set *scratch);

#endif
