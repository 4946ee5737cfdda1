/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_PACKED_STATS_H
#define KVMTOP_MODEL_PACKED_STATS_H

/*
 * The numbers of a row that follow its exits, packed for this process's memory. A code of four bits
 * for each gives its size, and then come their bytes. Unlike varints, these unpack without a
 * branch.
 */

#include <endian.h>
#include <string.h>

#include "base/types.h"
#include "core/stats.h"

#define STATS_WORDS      (sizeof(struct stats) / sizeof(uint64_t) - 1)
#define STATS_CODE_BYTES ((STATS_WORDS + 1) / 2)
#define STATS_PACKED_MAX (STATS_CODE_BYTES + STATS_WORDS * sizeof(uint64_t))

/* Whole words are read and written, so this much room must follow the packed bytes. */
#define PACKED_PADDING sizeof(uint64_t)

/* The codes below this are sizes. */
#define CODE_UNKNOWN 9

_Static_assert(offsetof(struct stats, exits) == 0, "the exits come first");

/* Returns how many of the bytes at @out count. */
static inline unsigned int word_put(uint8_t *out, uint64_t value)
{
	uint64_t bytes = htole64(value);

	memcpy(out, &bytes, sizeof(bytes));
	return value ? 8 - __builtin_clzll(value) / 8 : 0;
}

/* Advances *@in past the number. */
static inline uint64_t word_get(const uint8_t **in, size_t code)
{
	static const struct {
		uint64_t kept[CODE_UNKNOWN + 1], set[CODE_UNKNOWN + 1], size[CODE_UNKNOWN + 1];
	} codes = {
		.kept = { 0, UINT64_MAX >> 56, UINT64_MAX >> 48, UINT64_MAX >> 40, UINT64_MAX >> 32,
			  UINT64_MAX >> 24, UINT64_MAX >> 16, UINT64_MAX >> 8, UINT64_MAX },
		.set = { [CODE_UNKNOWN] = UNKNOWN },
		.size = { 0, 1, 2, 3, 4, 5, 6, 7, 8 },
	};
	uint64_t bytes;

	memcpy(&bytes, *in, sizeof(bytes));
	*in += codes.size[code];
	return (le64toh(bytes) & codes.kept[code]) | codes.set[code];
}

static inline uint64_t *stats_words(const struct stats *stats)
{
	return (uint64_t *)stats + 1;
}

static inline size_t code_at(const uint8_t *codes, size_t word)
{
	size_t pair = codes[word / 2];

	OPAQUE(pair);
	return word % 2 ? pair >> 4 : pair & 0xf;
}

/* Both return the end of the packed bytes. */
static inline uint8_t *stats_pack(uint8_t *codes, const struct stats *stats)
{
	uint8_t *out = codes + STATS_CODE_BYTES;

#pragma GCC unroll 64
	for (size_t i = 0; i < STATS_WORDS; i++) {
		uint64_t value = stats_words(stats)[i];
		unsigned int code = value ? CODE_UNKNOWN : 0;

		if (value && value != UNKNOWN)
			out += code = word_put(out, value);
		codes[i / 2] = i % 2 ? codes[i / 2] | code << 4 : code;
	}
	return out;
}

CORE_INLINE const uint8_t *stats_unpack(const uint8_t *codes, struct stats *restrict stats)
{
	const uint8_t *in = codes + STATS_CODE_BYTES;

#pragma GCC unroll 64
	for (size_t i = 0; i < STATS_WORDS; i++) {
		uint64_t value = word_get(&in, code_at(codes, i));

		/* Or the compiler keeps all the operands, for a value that may not be needed. */
		OPAQUE(value);
		stats_words(stats)[i] = value;
	}
	return in;
}

/* Whether the member at @offset in struct stats is 0. It is not the exits. */
static inline bool stats_packed_zero(const uint8_t *codes, size_t offset)
{
	return !code_at(codes, offset / sizeof(uint64_t) - 1);
}

#endif
