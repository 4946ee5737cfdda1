// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "source/replay/perf_queue.h"

/* The default buffers of 512 CPUs, all full. */
#define ROUND_MAX (256u << 20)

void *perf_queue_add(struct perf_queue *queue, uint64_t time_ns, size_t size)
{
	struct arena *arena = &queue->arenas[queue->current];

	size = (size + 7) & ~(size_t)7;
	if (size > arena->capacity - arena->used) {
		arena->capacity = 2 * (arena->used + size);
		arena->bytes = xreallocarray(arena->bytes, arena->capacity, 1);
	}
	if (queue->count == queue->capacity) {
		queue->capacity = 2 * queue->count + 64;
		queue->keys = xreallocarray(queue->keys, queue->capacity, sizeof(*queue->keys));
		queue->spare = xreallocarray(queue->spare, queue->capacity, sizeof(*queue->keys));
	}
	queue->keys[queue->count++] = (struct queue_key){ time_ns, arena->used, queue->current };
	queue->newest_ns = max_u64(queue->newest_ns, time_ns);
	arena->used += size;
	return arena->bytes + arena->used - size;
}

bool perf_queue_is_full(const struct perf_queue *queue)
{
	return queue->arenas[queue->current].used > ROUND_MAX;
}

static size_t end_of_run(const struct perf_queue *queue, size_t at)
{
	if (at == queue->count)
		return at;
	while (++at < queue->count && queue->keys[at - 1].time_ns <= queue->keys[at].time_ns)
		continue;
	return at;
}

static void merge(const struct queue_key *from, size_t first, size_t middle, size_t end,
		  struct queue_key *to)
{
	size_t left = first, right = middle;

	for (size_t i = first; i < end; i++) {
		bool takes_left = right == end ||
				  (left < middle && from[left].time_ns <= from[right].time_ns);

		to[i] = from[takes_left ? left++ : right++];
	}
}

/* Each CPU's records are in order already, which qsort() would make no use of. */
static void sort(struct perf_queue *queue)
{
	while (end_of_run(queue, 0) < queue->count) {
		struct queue_key *merged = queue->spare;

		for (size_t first = 0, end; first < queue->count; first = end) {
			size_t middle = end_of_run(queue, first);

			end = end_of_run(queue, middle);
			merge(queue->keys, first, middle, end, merged);
		}
		queue->spare = queue->keys;
		queue->keys = merged;
	}
}

void perf_queue_end_round(struct perf_queue *queue,
			  void (*deliver)(void *context, uint64_t time_ns, const void *item),
			  void *context)
{
	size_t done = 0;

	sort(queue);
	for (; done < queue->count && queue->keys[done].time_ns <= queue->settled_ns; done++) {
		const struct queue_key *key = &queue->keys[done];

		deliver(context, key->time_ns, queue->arenas[key->arena].bytes + key->offset);
	}
	queue->count -= done;
	if (done)
		memmove(queue->keys, queue->keys + done, queue->count * sizeof(*queue->keys));
	/* That was all of the round before, so its arena is free. */
	queue->settled_ns = queue->newest_ns;
	queue->current ^= 1;
	queue->arenas[queue->current].used = 0;
}

void perf_queue_release(struct perf_queue *queue)
{
	free(queue->keys);
	free(queue->spare);
	free(queue->arenas[0].bytes);
	free(queue->arenas[1].bytes);
}
