// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hist.h"
#include "base/varint.h"

void hist_widen(struct hist *hist, unsigned int bucket)
{
	unsigned int old_first = hist->length ? hist->first : bucket;
	unsigned int first = min_u64(old_first, bucket);
	unsigned int length = hist_length_with(hist, bucket);
	unsigned int below = old_first - first, kept = below + hist->length;

	assert(bucket < HIST_BUCKETS);
	if (!hist->count || length > hist->capacity) {
		hist->capacity = (length + 3) & ~3u;
		hist->count = xreallocarray(hist->count, hist->capacity, sizeof(*hist->count));
	}
	if (below) {
		memmove(hist->count + below, hist->count, hist->length * sizeof(*hist->count));
		memset(hist->count, 0, below * sizeof(*hist->count));
	}
	memset(hist->count + kept, 0, (length - kept) * sizeof(*hist->count));
	hist->first = first;
	hist->length = length;
}

void hist_clear(struct hist *hist)
{
	hist->length = 0;
}

void hist_release(struct hist *hist)
{
	free(hist->count);
	*hist = (struct hist){ 0 };
}

uint64_t hist_quantile(const struct hist *hist, double q)
{
	uint64_t samples = 0, seen = 0;
	double rank;

	for (unsigned int i = 0; i < hist->length; i++)
		samples += hist->count[i];
	rank = fmax(1, ceil(q * samples));
	for (unsigned int i = 0; i < hist->length; i++) {
		unsigned int bucket = hist->first + i;

		seen += hist->count[i];
		if (seen < rank)
			continue;
		if (bucket < 8)
			return bucket;
		return hist_bucket_low(bucket) + (UINT64_C(1) << (bucket / 4 - 2));
	}
	return UNKNOWN;
}

struct packed_hist hist_pack(const struct hist *hist, uint8_t buffer[HIST_PACKED_MAX])
{
	uint8_t *out = buffer;

	for (unsigned int i = 0; i < hist->length; i++) {
		if (!hist->count[i])
			continue;
		*out++ = hist->first + i;
		out = varint_put(out, hist->count[i]);
	}
	return (struct packed_hist){ .bytes = buffer, .size = out - buffer };
}

struct packed_hist hist_pack_samples(const uint8_t *buckets, size_t count,
				     uint8_t buffer[HIST_PACKED_MAX])
{
	uint8_t *out = buffer;

	for (unsigned int from = 0, done = 0; done < count;) {
		unsigned int least = HIST_BUCKETS, samples = 0;

		for (size_t i = 0; i < count; i++)
			least = buckets[i] >= from && buckets[i] < least ? buckets[i] : least;
		for (size_t i = 0; i < count; i++)
			samples += buckets[i] == least;
		*out++ = least;
		out = varint_put(out, samples);
		from = least + 1;
		done += samples;
	}
	return (struct packed_hist){ .bytes = buffer, .size = out - buffer };
}

bool hist_next(struct packed_hist *packed, unsigned int *bucket, uint64_t *count)
{
	const uint8_t *in = packed->bytes;

	if (!packed->size)
		return false;
	*bucket = *in++;
	*count = varint_get(&in);
	packed->size -= in - packed->bytes;
	packed->bytes = in;
	return true;
}

void hist_add_packed(struct hist *hist, struct packed_hist packed)
{
	unsigned int bucket;
	uint64_t count;

	while (hist_next(&packed, &bucket, &count))
		hist_add(hist, bucket, count);
}

struct packed_hist hist_sum_packed(const struct packed_hist *parts, size_t count,
				   uint8_t buffer[HIST_PACKED_MAX])
{
	/* All zero between calls, since few buckets are used and clearing all would cost more. */
	static _Thread_local uint64_t sums[HIST_BUCKETS];
	unsigned int first = HIST_BUCKETS, end = 0;
	struct packed_hist packed;

	for (size_t i = 0; i < count; i++) {
		const uint8_t *in = parts[i].bytes, *stop;
		unsigned int bucket;

		if (!parts[i].size)
			continue;
		stop = in + parts[i].size;
		first = min_u64(first, *in);
		do {
			bucket = *in++;
			sums[bucket] += varint_get(&in);
		} while (in < stop);
		end = max_u64(end, bucket + 1);
	}
	first = min_u64(first, end);
	packed = hist_pack(
		&(struct hist){ .count = sums + first, .first = first, .length = end - first },
		buffer);
	memset(sums + first, 0, (end - first) * sizeof(*sums));
	return packed;
}
