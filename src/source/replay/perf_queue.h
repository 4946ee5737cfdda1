/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_REPLAY_PERF_QUEUE_H
#define KVMTOP_SOURCE_REPLAY_PERF_QUEUE_H

/*
 * Puts perf's records in order of time. perf copies each CPU's buffer in turn, and marks the end of
 * each such round. No record is older than the newest of the round before last.
 */

#include "base/types.h"

struct queue_key {
	uint64_t time_ns;
	uint32_t offset;
	uint32_t arena;
};

/* All zero is empty. */
struct perf_queue {
	struct queue_key *keys, *spare;
	size_t count, capacity;
	/* The items of this round, and of the one before. */
	struct arena {
		uint8_t *bytes;
		size_t used, capacity;
	} arenas[2];
	unsigned int current;
	uint64_t newest_ns, settled_ns;
};

/* Room for an item of @size bytes, aligned to 8. It holds until the next call. */
void *perf_queue_add(struct perf_queue *queue, uint64_t time_ns, size_t size);

/* Whether the round has grown so large that the caller must end it, marked or not. */
bool perf_queue_is_full(const struct perf_queue *queue);

/* Delivers the items that no later round can precede. Equal times keep their order. */
void perf_queue_end_round(struct perf_queue *queue,
			  void (*deliver)(void *context, uint64_t time_ns, const void *item),
			  void *context);

void perf_queue_release(struct perf_queue *queue);

#endif
