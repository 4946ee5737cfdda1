// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <errno.h>
#include <event-parse.h>
#include <kbuffer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/nls.h"
#include "source/tracefs/rings.h"

/* A page starts with a time stamp and a commit word: its length, and flags. */
#define COMMIT_OFFSET 8
#define COMMIT_LENGTH ((UINT64_C(1) << 27) - 1)
#define COMMIT_MISSED (UINT64_C(1) << 31)

struct ring {
	int32_t cpu;
	int fd;
	struct kbuffer *kbuffer;
	uint8_t *page;
	size_t page_size;
	void *record; /* the next one, in the page; or NULL */
	unsigned long long time_ns;
	char *stats_path;
	uint64_t lost; /* reported so far */
};

struct rings {
	const struct decoder *decoder;
	bool big_endian;
	size_t long_size;
	struct ring **all;
	size_t count;
	struct ring **heap; /* those with a record to give, earliest first */
};

struct rings *rings_new(struct tep_handle *tep, const struct decoder *decoder)
{
	struct rings *rings = xcalloc(1, sizeof(*rings));

	rings->decoder = decoder;
	rings->big_endian = tep_is_file_bigendian(tep);
	rings->long_size = tep_get_long_size(tep) == 4 ? 4 : 8;
	return rings;
}

void rings_free(struct rings *rings)
{
	if (!rings)
		return;
	for (size_t i = 0; i < rings->count; i++) {
		struct ring *ring = rings->all[i];

		close(ring->fd);
		kbuffer_free(ring->kbuffer);
		free(ring->page);
		free(ring->stats_path);
		free(ring);
	}
	free(rings->all);
	free(rings->heap);
	free(rings);
}

void rings_add(struct rings *rings, int32_t cpu, int fd, size_t page_size, const char *stats_path)
{
	struct ring *ring = xcalloc(1, sizeof(*ring));

	ring->cpu = cpu;
	ring->fd = fd;
	ring->page = xmalloc(page_size);
	ring->page_size = page_size;
	ring->stats_path = xstrdup(stats_path);
	ring->kbuffer =
		kbuffer_alloc(rings->long_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
			      rings->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	if (!ring->kbuffer)
		out_of_memory();
	*ARRAY_APPEND(rings->all, rings->count) = ring;
	rings->heap = xreallocarray(rings->heap, rings->count, sizeof(*rings->heap));
}

static uint64_t commit_word(const struct rings *rings, const struct ring *ring)
{
	const uint8_t *bytes = ring->page + COMMIT_OFFSET;
	uint64_t word = 0;

	for (size_t i = 0; i < rings->long_size; i++)
		word = word << 8 | bytes[rings->big_endian ? i : rings->long_size - 1 - i];
	return word;
}

/* A full page has no room for the number of lost events, so it comes from the CPU's statistics. */
static void report_loss(struct ring *ring, struct model *model)
{
	static const char label[] = "\noverrun:";
	uint64_t total = 0, count;
	const char *line;
	char text[512];

	file_read(text, sizeof(text), "%s", ring->stats_path);
	line = strstr(text, label);
	if (line)
		total = strtoull(line + strlen(label), NULL, 10);
	count = total > ring->lost ? total - ring->lost : 1;
	ring->lost += count;
	model_lost(model, count, ring->time_ns);
}

/* Reads pages until one has a record, or the buffer is empty. */
static int refill(const struct rings *rings, struct ring *ring, struct model *model,
		  struct error *error)
{
	size_t header = COMMIT_OFFSET + rings->long_size;

	while (!ring->record) {
		ssize_t size = read(ring->fd, ring->page, ring->page_size);
		uint64_t commit;

		/* ENODEV: the CPU has no buffer until it comes online. */
		if (size == 0 || (size < 0 && (errno == EAGAIN || errno == ENODEV)))
			return 0;
		if (size < 0 && errno == EINTR)
			continue;
		if (size < 0)
			return error_errno(error, errno,
					   _("cannot read the trace buffer of CPU %d"), ring->cpu);
		commit = (size_t)size < header ? COMMIT_LENGTH : commit_word(rings, ring);
		if (header + (commit & COMMIT_LENGTH) > (size_t)size)
			return error_set(error, _("the trace buffer of CPU %d gave a broken page"),
					 ring->cpu);
		kbuffer_load_subbuffer(ring->kbuffer, ring->page);
		ring->record = kbuffer_read_event(ring->kbuffer, &ring->time_ns);
		if (!ring->record)
			ring->time_ns = kbuffer_timestamp(ring->kbuffer);
		/* kbuffer_missed_events() overlooks the flag on a page that opens with a time
		 * stamp. */
		if (commit & COMMIT_MISSED)
			report_loss(ring, model);
	}
	return 0;
}

static void sift_down(struct ring **heap, size_t count, size_t at)
{
	struct ring *ring = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && heap[child + 1]->time_ns < heap[child]->time_ns)
			child++;
		if (ring->time_ns <= heap[child]->time_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = ring;
}

/* Gives the records of the ring's page up to @until_ns; returns their number. */
static int64_t give(const struct decoder *decoder, struct ring *ring, struct model *model,
		    uint64_t until_ns)
{
	struct event event;
	int64_t given = 0;

	do {
		if (decoder_decode(decoder, ring->record, kbuffer_event_size(ring->kbuffer),
				   &event)) {
			event.time_ns = ring->time_ns;
			event.cpu = ring->cpu;
			model_event(model, &event);
		}
		given++;
		ring->record = kbuffer_next_event(ring->kbuffer, &ring->time_ns);
	} while (ring->record && ring->time_ns <= until_ns);
	return given;
}

/*
 * The caller takes @until_ns from the clock before the call. A buffer that is found empty after
 * that can get no earlier event, so the order holds across CPUs.
 */
int64_t rings_read(struct rings *rings, struct model *model, uint64_t until_ns, int64_t budget,
		   struct error *error)
{
	struct ring **heap = rings->heap;
	size_t count = 0;
	int64_t given = 0;

	for (size_t i = 0; i < rings->count; i++) {
		struct ring *ring = rings->all[i];

		if (refill(rings, ring, model, error))
			return -1;
		if (ring->record && ring->time_ns <= until_ns)
			heap[count++] = ring;
	}
	for (size_t i = count / 2; i-- > 0;)
		sift_down(heap, count, i);
	while (count && given < budget) {
		struct ring *ring = heap[0];
		uint64_t next_ns = until_ns;

		for (size_t child = 1; child <= 2 && child < count; child++)
			next_ns = min_u64(next_ns, heap[child]->time_ns);
		given += give(rings->decoder, ring, model, next_ns);
		if (refill(rings, ring, model, error))
			return -1;
		if (!ring->record || ring->time_ns > until_ns)
			heap[0] = heap[--count];
		if (count)
			sift_down(heap, count, 0);
	}
	return given;
}

bool rings_pending(const struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++) {
		if (rings->all[i]->record)
			return true;
	}
	return false;
}
