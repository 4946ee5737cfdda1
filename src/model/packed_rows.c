// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/packed_rows.h"

#define PACKED_MAX                                                                                 \
	(2 + EXIT_NAME_MAX + 8 * VARINT_MAX + STATS_PACKED_MAX + HIST_PACKED_MAX + PACKED_PADDING)

_Static_assert(PACKED_MAX < 0x80 * 0x80, "a row's size is a varint of at most two bytes");
_Static_assert(PACKED_MAX <= sizeof((struct row_packer){ 0 }.first), "one doubling makes room");

#define PREFETCH_MAX 2048

struct packed_rows {
	atomic_uint references;
	uint8_t nr_parts;
	bool shares_block;
	size_t size; /* of the bytes; in a chain, what its parts hold */
	uint64_t exits;
	uint8_t bytes[];
};

/* In a chain, these take the place of the bytes. */
static struct packed_rows **parts_of(const struct packed_rows *chain)
{
	return (struct packed_rows **)(chain + 1);
}

uint64_t count_row_number(const struct count_row *row)
{
	const char *digits;

	if (!row->cause || row->key.kind == KIND_OTHER)
		return UNKNOWN;
	if (row->key.kind != KIND_TEXT && row->key.kind != KIND_NONE)
		return row->key.value;
	digits = strstr(row->cause, "0x");
	return digits ? strtoull(digits, NULL, 16) : UNKNOWN;
}

struct packed_rows *packed_rows_ref(struct packed_rows *rows)
{
	if (rows)
		atomic_fetch_add(&rows->references, 1);
	return rows;
}

void packed_rows_unref(struct packed_rows *rows)
{
	if (!rows || atomic_fetch_sub(&rows->references, 1) > 1)
		return;
	for (size_t i = 0; rows->nr_parts > 1 && i < rows->nr_parts; i++)
		packed_rows_unref(parts_of(rows)[i]);
	if (rows->shares_block)
		shared_block_free(rows);
	else
		free(rows);
}

size_t packed_rows_bytes(const struct packed_rows *rows)
{
	return rows ? sizeof(*rows) + rows->size : 0;
}

uint64_t packed_rows_exits(const struct packed_rows *rows)
{
	return rows ? rows->exits : 0;
}

struct row_bytes packed_rows_open(const struct packed_rows *rows)
{
	if (!rows)
		return (struct row_bytes){ 0 };
	assert(rows->nr_parts == 1);
	/* Most lists end before the processor would notice the walk by itself. */
	prefetch_bytes(rows->bytes, min_u64(rows->size, PREFETCH_MAX));
	return (struct row_bytes){ rows->bytes, rows->bytes + rows->size };
}

void row_packer_begin(struct row_packer *packer)
{
	packer->bytes = packer->first;
	packer->capacity = sizeof(packer->first);
	packer->size = packer->exits = packer->pc = 0;
}

static void release_bytes(struct row_packer *packer)
{
	if (packer->bytes != packer->first)
		free(packer->bytes);
}

NOINLINE static void double_capacity(struct row_packer *packer)
{
	uint8_t *larger = memcpy(xmalloc(2 * packer->capacity), packer->bytes, packer->size);

	release_bytes(packer);
	packer->bytes = larger;
	packer->capacity *= 2;
}

/* Returns the number for the row's first two bytes, and advances *@out past what follows them. */
static unsigned int pack_name(struct row_packer *packer, const struct count_row *row, uint8_t **out)
{
	const char *name = row->cause ? row->cause : row->reason;
	int index = row->cause ? -1 : reason_names_index(name);
	size_t size;

	if (index >= 0)
		return index << FLAG_BITS | PACKED_INDEX;
	if (row->key.kind == KIND_PC) {
		size = word_put(*out, packer->pc ^ row->key.value);
		packer->pc = row->key.value;
		*out += size;
		return size << FLAG_BITS | PACKED_PC;
	}
	size = strnlen(name, EXIT_NAME_MAX - 1);
	*out = mempcpy(*out, name, size);
	*(*out)++ = '\0';
	return size << FLAG_BITS;
}

/* Writes nothing for a row that only counts exits. */
static uint8_t *pack_stats(uint8_t *out, const struct count_row *row)
{
	struct stats untimed;
	uint8_t *end;
	size_t size;

	if (row->stats.timed) {
		end = stats_pack(out + 1, &row->stats);
		end = row->hist.size ? mempcpy(end, row->hist.bytes, row->hist.size) : end;
	} else if (stats_has_only_exits(&row->stats)) {
		return out;
	} else {
		untimed = STATS_EMPTY;
		stats_add(&untimed, &row->stats);
		end = stats_pack(out + 1, &untimed);
	}
	/* Their size goes before them, and seldom needs a second byte. */
	size = end - out - 1;
	if (size >= 0x80)
		memmove(out + 2, out + 1, size);
	return varint_put(out, size) + size;
}

void row_packer_add(struct row_packer *packer, const struct count_row *row)
{
	uint8_t *start, *out, *end;
	unsigned int head;

	if (unlikely(packer->size + PACKED_MAX > packer->capacity))
		double_capacity(packer);
	start = packer->bytes + packer->size;
	out = start + 2;
	head = pack_name(packer, row, &out) | (row->cause ? PACKED_MEMBER : 0);
	out = varint_put(out, row->stats.exits);
	if (row->key.kind != KIND_TEXT && row->key.kind != KIND_PC) {
		head |= PACKED_KEY;
		out = varint_put(out, row->key.reason);
		out = varint_put(out, row->key.kind);
		out = varint_put(out, row->key.flags);
		out = varint_put(out, row->key.value);
	}
	if (!row->cause) {
		packer->exits += row->stats.exits;
	} else if (row->esr != UNKNOWN || row->discount) {
		head |= PACKED_MORE;
		out = varint_put(out, row->esr + 1);
		out = varint_put(out, row->discount);
	}
	end = pack_stats(out, row);
	start[0] = head | (end > out ? PACKED_STATS : 0);
	start[1] = head >> 8;
	packer->size = end - packer->bytes;
}

static struct packed_rows *new_list(const uint8_t *bytes, size_t size, uint64_t exits,
				    struct block_source *blocks)
{
	size_t whole = sizeof(struct packed_rows) + size + PACKED_PADDING;
	bool shares = blocks && whole <= SHARED_OBJECT_MAX;
	struct packed_rows *rows = shares ? shared_block_alloc(blocks, whole) : xmalloc(whole);

	*rows = (struct packed_rows){
		.references = 1, .nr_parts = 1, .shares_block = shares, .size = size, .exits = exits
	};
	memset(mempcpy(rows->bytes, bytes, size), 0, PACKED_PADDING);
	return rows;
}

struct packed_rows *row_packer_finish_in(struct row_packer *packer, struct block_source *blocks)
{
	struct packed_rows *rows =
		packer->size ? new_list(packer->bytes, packer->size, packer->exits, blocks) : NULL;

	release_bytes(packer);
	return rows;
}

struct packed_rows *row_packer_finish(struct row_packer *packer)
{
	return row_packer_finish_in(packer, NULL);
}

void packed_rows_leave_block(struct packed_rows **rows)
{
	struct packed_rows *old = *rows;

	if (!old || !old->shares_block)
		return;
	*rows = new_list(old->bytes, old->size, old->exits, NULL);
	packed_rows_unref(old);
}

static void add_part(struct packed_rows *chain, struct packed_rows *part)
{
	assert(part->nr_parts == 1 && chain->nr_parts < CHAIN_MAX);
	parts_of(chain)[chain->nr_parts++] = part;
	chain->size += packed_rows_bytes(part);
	chain->exits += part->exits;
}

struct packed_rows *packed_rows_chain(struct packed_rows *earlier, struct packed_rows *later)
{
	struct packed_rows *chain = earlier;

	if (earlier->nr_parts == 1 || atomic_load(&earlier->references) > 1) {
		chain = xmalloc(sizeof(*chain) + CHAIN_MAX * sizeof(chain));
		*chain = (struct packed_rows){ .references = 1, .size = CHAIN_MAX * sizeof(chain) };
		for (size_t i = 0; i < earlier->nr_parts; i++)
			add_part(chain, packed_rows_ref(earlier->nr_parts > 1 ? parts_of(earlier)[i]
									      : earlier));
		packed_rows_unref(earlier);
	}
	add_part(chain, later);
	return chain;
}

size_t packed_rows_nr_parts(const struct packed_rows *rows)
{
	return rows ? rows->nr_parts : 0;
}

void packed_rows_open_parts(const struct packed_rows *chain, struct row_bytes parts[CHAIN_MAX])
{
	for (size_t i = 0; i < chain->nr_parts; i++)
		prefetch_bytes(parts_of(chain)[i], 256);
	for (size_t i = 0; i < chain->nr_parts; i++)
		parts[i] = packed_rows_open(parts_of(chain)[i]);
}
