// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <bpf/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/bpf/slot_memory.h"

/* The next SPARE_SLOTS free slots get blocks in advance, and the next KEPT_SLOTS keep theirs. */
#define SPARE_SLOTS 8
#define KEPT_SLOTS  (CHUNK_BLOCKS - 1)

#define CHUNK_BYTES (CHUNK_BLOCKS * sizeof(struct block))

/* A vCPU may cost 64 KB, of which the kernel's cache of its files in /proc takes 5 KB. */
_Static_assert(sizeof(struct block) <= 59 << 10, "make one of the tables in struct counts smaller");

int slot_memory_new_map(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);

	return bpf_map_create(BPF_MAP_TYPE_ARRAY, "kvmtop_blocks", sizeof(uint32_t),
			      sizeof(struct counts), 2 * CHUNK_BLOCKS, &options);
}

void *slot_memory_map(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static void release_chunk(struct chunk *chunk)
{
	if (chunk->blocks) {
		munmap(chunk->blocks, CHUNK_BYTES);
		close(chunk->fd);
	}
	chunk->blocks = NULL;
}

/* Without memory for it, its vCPUs' exits go on through the ring. */
static bool add_chunk(struct slot_memory *memory, uint32_t index)
{
	struct chunk *chunk = &memory->chunks[index];

	chunk->fd = slot_memory_new_map();
	if (chunk->fd < 0)
		return false;
	chunk->blocks = slot_memory_map(chunk->fd, CHUNK_BYTES);
	if (!chunk->blocks) {
		close(chunk->fd);
		return false;
	}
	for (uint32_t i = 0; i < 2 * CHUNK_BLOCKS; i++) {
		struct counts *counts = &chunk->blocks[i / 2].sides[i % 2];

		for (size_t row = 0; row < ARRAY_SIZE(counts->rows); row++)
			row_reset(&counts->rows[row]);
	}
	if (bpf_map_update_elem(memory->chunks_fd, &index, &chunk->fd, BPF_ANY))
		release_chunk(chunk);
	return chunk->blocks;
}

/* The programs may be reading the list. What they claim decides, so a stale entry does no harm. */
static void list_free_slots(struct slot_memory *memory)
{
	uint16_t *list = memory->control->free_slots;

	for (uint32_t number = 1; number < memory->nr_slots; number++) {
		if (!memory->slots[number].claims)
			*list++ = number;
	}
	while (*list)
		*list++ = 0;
	__atomic_store_n(&memory->control->next_free, 0, __ATOMIC_RELEASE);
	memory->has_freed = false;
}

void slot_memory_start(struct slot_memory *memory, size_t expected)
{
	list_free_slots(memory);
	for (uint32_t number = 0; number < min_u64(expected + SPARE_SLOTS, memory->nr_slots) &&
				  add_chunk(memory, number / CHUNK_BLOCKS);)
		number += CHUNK_BLOCKS;
}

void slot_memory_release(struct slot_memory *memory)
{
	for (size_t i = 0; i < ARRAY_SIZE(memory->chunks); i++)
		release_chunk(&memory->chunks[i]);
	if (memory->control)
		munmap(memory->control, sizeof(*memory->control));
	if (memory->cpus)
		munmap(memory->cpus, memory->nr_cpus * sizeof(*memory->cpus));
	if (memory->slots)
		munmap(memory->slots, memory->nr_slots * sizeof(*memory->slots));
}

void slot_memory_adopt(struct slot_memory *memory, uint32_t number)
{
	memory->chunks[number / CHUNK_BLOCKS].used++;
}

void slot_memory_free(struct slot_memory *memory, uint32_t number)
{
	struct slot *slot = &memory->slots[number];

	__atomic_store_n(&slot->pid_tgid, 0, __ATOMIC_SEQ_CST);
	memset(slot->sides, 0, sizeof(slot->sides));
	memset(&slot->number, 0, sizeof(*slot) - offsetof(struct slot, number));
	__atomic_fetch_sub(&slot->claims, 1, __ATOMIC_RELEASE);
	memory->chunks[number / CHUNK_BLOCKS].used--;
	memory->has_freed = true;
}

/* Whether the chunk has a slot that is in use, or one of the next @spare to be. */
static bool is_wanted(const struct slot_memory *memory, uint32_t index, uint32_t spare)
{
	const struct control *control = memory->control;
	const uint16_t *next = &control->free_slots[min_u64(control->next_free, SLOTS_MAX)];

	for (uint32_t i = 0; i < spare && next[i]; i++) {
		if (next[i] / CHUNK_BLOCKS == index)
			return true;
	}
	return memory->chunks[index].used;
}

bool slot_memory_grow(struct slot_memory *memory)
{
	for (uint32_t index = 0; index * CHUNK_BLOCKS < memory->nr_slots; index++) {
		if (!memory->chunks[index].blocks && is_wanted(memory, index, SPARE_SLOTS))
			return add_chunk(memory, index);
	}
	return false;
}

static bool is_claimed(const struct slot_memory *memory, uint32_t index)
{
	uint32_t end = min_u64((index + 1) * CHUNK_BLOCKS, memory->nr_slots);

	for (uint32_t number = index * CHUNK_BLOCKS; number < end; number++) {
		if (__atomic_load_n(&memory->slots[number].claims, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

void slot_memory_shrink(struct slot_memory *memory)
{
	if (memory->has_freed)
		list_free_slots(memory);
	for (uint32_t index = memory->nr_slots / CHUNK_BLOCKS + 1; index--;) {
		struct chunk *chunk = &memory->chunks[index];

		if (!chunk->blocks || is_wanted(memory, index, KEPT_SLOTS))
			continue;
		/* This waits for running programs, one of which may have claimed a slot there. */
		bpf_map_delete_elem(memory->chunks_fd, &index);
		if (is_claimed(memory, index))
			bpf_map_update_elem(memory->chunks_fd, &index, &chunk->fd, BPF_ANY);
		else
			release_chunk(chunk);
		return;
	}
}
