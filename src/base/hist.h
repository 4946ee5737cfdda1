/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_HIST_H
#define KVMTOP_BASE_HIST_H

/*
 * Histograms of nanoseconds, with four buckets for each power of two. The middle of a bucket is
 * thus within 12.5% of every value in it. Values below 8 have a bucket each.
 */

#include "base/types.h"

#define HIST_BUCKETS 252

static inline unsigned int hist_bucket(uint64_t ns)
{
	unsigned int shift;

	if (ns < 4)
		return ns;
	shift = 61 - __builtin_clzll(ns);
	return 4 * shift + (ns >> shift);
}

/* The least value in @bucket. */
static inline uint64_t hist_bucket_low(unsigned int bucket)
{
	return bucket < 4 ? bucket : (uint64_t)(4 + bucket % 4) << (bucket / 4 - 1);
}

/* A histogram that grows: count[i] belongs to bucket first + i. All zero is empty. */
struct hist {
	uint64_t *count;
	uint16_t first;
	uint16_t length;
	uint16_t capacity;
};

static inline bool hist_covers(const struct hist *hist, unsigned int bucket)
{
	return bucket - hist->first < hist->length;
}

/* The length that the window needs to take in @bucket. */
static inline unsigned int hist_length_with(const struct hist *hist, unsigned int bucket)
{
	if (!hist->length)
		return 1;
	return max_u64(hist->first + hist->length, bucket + 1) - min_u64(hist->first, bucket);
}

/* Stretches the window to take in @bucket. */
void hist_widen(struct hist *hist, unsigned int bucket);

static inline void hist_add(struct hist *hist, unsigned int bucket, uint64_t count)
{
	if (!hist_covers(hist, bucket))
		hist_widen(hist, bucket);
	hist->count[bucket - hist->first] += count;
}

/* Empties it, and keeps its memory. */
void hist_clear(struct hist *hist);
void hist_release(struct hist *hist);

/* The value that the share @q (0 to 1) of the samples do not exceed; UNKNOWN without samples. */
uint64_t hist_quantile(const struct hist *hist, double q);

/* A histogram as snapshots hold it: only the buckets in use, rising. It borrows its bytes. */
struct packed_hist {
	const uint8_t *bytes;
	size_t size;
};

#define HIST_PACKED_MAX (HIST_BUCKETS * 11)

struct packed_hist hist_pack(const struct hist *hist, uint8_t buffer[HIST_PACKED_MAX]);
/* Of @count durations, each given by its bucket. */
struct packed_hist hist_pack_samples(const uint8_t *buckets, size_t count,
				     uint8_t buffer[HIST_PACKED_MAX]);
/* Takes the lowest bucket off @packed; false when none is left. */
bool hist_next(struct packed_hist *packed, unsigned int *bucket, uint64_t *count);
void hist_add_packed(struct hist *hist, struct packed_hist packed);
struct packed_hist hist_sum_packed(const struct packed_hist *parts, size_t count,
				   uint8_t buffer[HIST_PACKED_MAX]);

#endif
