/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_VARINT_H
#define KVMTOP_BASE_VARINT_H

/* Numbers in seven bits to the byte. varint_get() trusts its input. */

#include "base/types.h"

#define VARINT_MAX 10

/* Returns the end of what it wrote. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

/* Advances *@in past the number. */
static inline uint64_t varint_get(const uint8_t **in)
{
	const uint8_t *byte = *in;
	uint64_t value = *byte++;

	if (unlikely(value & 0x80)) {
		unsigned int shift = 0;

		value &= 0x7f;
		do
			value |= (uint64_t)(*byte & 0x7f) << (shift += 7);
		while (*byte++ & 0x80);
	}
	*in = byte;
	return value;
}

#endif
