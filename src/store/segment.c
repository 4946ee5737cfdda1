// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/little_endian.h"
#include "base/text.h"
#include "store/segment.h"

#define CHECKSUM_SIZE 4
/* An index ends in the size of its whole frame. */
#define FOOTER_SIZE 4
/* The index of an hour of minutes is smaller than this. */
#define USUAL_INDEX_SIZE 4096

/* What a header has between its magic and its checksum. A number of all ones is unknown. */
static const struct {
	size_t member, size;
} header_fields[] = {
	{ offsetof(struct frame, version), 1 },     { offsetof(struct frame, flags), 1 },
	{ offsetof(struct frame, findings), 2 },    { offsetof(struct frame, size), 4 },
	{ offsetof(struct frame, wall_ns), 8 },     { offsetof(struct frame, elapsed_ns), 8 },
	{ offsetof(struct frame, interval_ns), 8 }, { offsetof(struct frame, exits), 8 },
	{ offsetof(struct frame, lost), 4 },        { offsetof(struct frame, run), 8 },
	{ offsetof(struct frame, host), 4 },
};

static uint64_t all_ones(size_t size)
{
	return size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
}

static uint64_t *field_of(const struct frame *frame, size_t index)
{
	return (uint64_t *)(void *)((char *)frame + header_fields[index].member);
}

static uint64_t hash_of(const char *name)
{
	return *name ? text_hash(name, SIZE_MAX) : 0;
}

struct frame frame_describe(const struct snapshot *snapshot, uint64_t findings, bool converted)
{
	return (struct frame){
		.version = STORE_VERSION,
		.flags = (snapshot->is_summary ? FRAME_SUMMARY : 0) |
			 (converted && !snapshot->steps_back ? FRAME_CONVERTED : 0),
		.wall_ns = snapshot->wall_ns,
		.elapsed_ns = snapshot->elapsed_ns,
		.interval_ns = snapshot->interval_ns,
		.exits = snapshot->exits,
		.lost = snapshot->lost,
		.findings = findings,
		.run = hash_of(snapshot->run),
		.host = hash_of(snapshot->host.name) >> 32,
	};
}

void frame_put_header(uint8_t header[FRAME_HEADER_SIZE], const struct frame *frame)
{
	uint8_t *out = mempcpy(header, FRAME_MAGIC, sizeof(FRAME_MAGIC));

	for (size_t i = 0; i < ARRAY_SIZE(header_fields); i++) {
		uint64_t value = *field_of(frame, i);
		size_t size = header_fields[i].size;

		put_le(out, value == UNKNOWN ? value : min_u64(value, all_ones(size) - 1), size);
		out += size;
	}
	put_le(out, crc32_z(0, header, out - header), CHECKSUM_SIZE);
}

static bool get_header(const uint8_t header[FRAME_HEADER_SIZE], uint64_t offset,
		       struct frame *frame)
{
	const uint8_t *in = header + sizeof(FRAME_MAGIC);

	*frame = (struct frame){ .offset = offset };
	for (size_t i = 0; i < ARRAY_SIZE(header_fields); i++) {
		size_t size = header_fields[i].size;
		uint64_t value = get_le(in, size);

		*field_of(frame, i) = value == all_ones(size) ? UNKNOWN : value;
		in += size;
	}
	return !memcmp(header, FRAME_MAGIC, sizeof(FRAME_MAGIC)) &&
	       frame->size <= 2 * EXPANDED_MAX && frame->interval_ns != UNKNOWN &&
	       get_le(in, CHECKSUM_SIZE) == crc32_z(0, header, in - header);
}

static bool read_header(int fd, uint64_t offset, struct frame *frame)
{
	uint8_t header[FRAME_HEADER_SIZE];

	return !read_fully(fd, offset, header, sizeof(header)) && get_header(header, offset, frame);
}

static uint64_t end_of(const struct frame *frame)
{
	return frame->offset + FRAME_HEADER_SIZE + frame->size;
}

void segment_put_index(struct block *out, const struct block *headers)
{
	struct frame frame = { .version = STORE_VERSION, .flags = FRAME_INDEX };
	size_t start = out->size;

	block_reserve(out, FRAME_HEADER_SIZE);
	out->size += FRAME_HEADER_SIZE;
	compress_block(out, headers, &(struct block){ 0 });
	put_le(block_reserve(out, FOOTER_SIZE), out->size + FOOTER_SIZE - start, FOOTER_SIZE);
	out->size += FOOTER_SIZE;
	frame.size = out->size - start - FRAME_HEADER_SIZE;
	frame_put_header(out->data + start, &frame);
}

const char *segment_name(char name[SEGMENT_NAME_MAX], uint64_t number)
{
	snprintf(name, SEGMENT_NAME_MAX, "%010" PRIu64 ".kvmtop", number);
	return name;
}

static int is_segment(const struct dirent *entry)
{
	char name[SEGMENT_NAME_MAX];

	return !strcmp(segment_name(name, strtoull(entry->d_name, NULL, 10)), entry->d_name);
}

static int compare_numbers(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

int segments_list(int folder_fd, uint64_t **numbers, size_t *count)
{
	struct dirent **entries;
	int found = scandirat(folder_fd, ".", &entries, is_segment, NULL);

	*numbers = NULL;
	*count = 0;
	if (found < 0)
		return -1;
	for (int i = 0; i < found; i++) {
		*ARRAY_APPEND(*numbers, *count) = strtoull(entries[i]->d_name, NULL, 10);
		free(entries[i]);
	}
	free(entries);
	if (found)
		qsort(*numbers, *count, sizeof(**numbers), compare_numbers);
	return 0;
}

bool folder_is_store(int folder_fd)
{
	uint64_t *numbers;
	size_t count;

	segments_list(folder_fd, &numbers, &count);
	free(numbers);
	return count || !faccessat(folder_fd, STORE_LOCK, F_OK, 0);
}

bool segment_read_frame(int fd, const struct frame *frame, const struct block *prefix,
			struct block *out)
{
	uint8_t *bytes = xmalloc(frame->size);
	bool whole = !read_fully(fd, frame->offset + FRAME_HEADER_SIZE, bytes, frame->size) &&
		     expand_block(out, bytes, frame->size, prefix);

	free(bytes);
	return whole;
}

/* Returns false unless the segment ends in an index that accounts for all its bytes. */
static bool take_index(int fd, uint64_t size, struct segment_index *index)
{
	struct block headers = { 0 };
	uint8_t footer[FOOTER_SIZE];
	struct frame own, frame;
	uint64_t offset = 0;

	if (size < FOOTER_SIZE || read_fully(fd, size - FOOTER_SIZE, footer, FOOTER_SIZE) ||
	    get_le(footer, FOOTER_SIZE) > size ||
	    !read_header(fd, size - get_le(footer, FOOTER_SIZE), &own) ||
	    own.version != STORE_VERSION || !(own.flags & FRAME_INDEX) || end_of(&own) != size ||
	    own.size < FOOTER_SIZE)
		return false;
	own.size -= FOOTER_SIZE;
	segment_read_frame(fd, &own, &(struct block){ 0 }, &headers);
	for (size_t at = 0; at + FRAME_HEADER_SIZE <= headers.size && offset < own.offset &&
			    get_header(headers.data + at, offset, &frame);
	     at += FRAME_HEADER_SIZE) {
		*ARRAY_APPEND(index->frames, index->count) = frame;
		offset = end_of(&frame);
	}
	free(headers.data);
	return offset == own.offset;
}

/* The first place from @offset on that may have a header; @size if there is none. */
static uint64_t find_magic(int fd, uint64_t offset, uint64_t size)
{
	char chunk[4096];

	for (; offset + FRAME_HEADER_SIZE <= size; offset += sizeof(chunk) - sizeof(FRAME_MAGIC)) {
		size_t length = min_u64(sizeof(chunk), size - offset);
		const char *found = NULL;

		if (!read_fully(fd, offset, chunk, length))
			found = memmem(chunk, length, FRAME_MAGIC, sizeof(FRAME_MAGIC));
		if (found)
			return offset + (found - chunk);
	}
	return size;
}

static void find_frames(int fd, uint64_t size, struct segment_index *index)
{
	uint64_t previous = UNKNOWN;
	struct frame frame;

	for (uint64_t offset = 0; offset < size;) {
		if (!read_header(fd, offset, &frame) || end_of(&frame) > size) {
			/* If the frame before has lost bytes, the next begins within it. */
			offset = find_magic(fd, min_u64(offset, previous) + 1, size);
			previous = UNKNOWN;
			index->is_cut = true;
			continue;
		}
		frame.after_damage = index->is_cut;
		index->is_cut = false;
		index->version = max_u64(index->version, frame.version);
		if (frame.version == STORE_VERSION && !(frame.flags & FRAME_INDEX))
			*ARRAY_APPEND(index->frames, index->count) = frame;
		else
			index->is_cut = frame.after_damage;
		previous = offset;
		offset = end_of(&frame);
	}
}

void segment_prefetch_index(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);

	if (size > 0)
		posix_fadvise(fd, size - (off_t)min_u64(size, USUAL_INDEX_SIZE), USUAL_INDEX_SIZE,
			      POSIX_FADV_WILLNEED);
}

struct segment_index segment_read_index(int fd)
{
	struct segment_index index = { .version = STORE_VERSION };
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return (struct segment_index){ .is_cut = true };
	index.is_complete = take_index(fd, status.st_size, &index);
	if (!index.is_complete) {
		index.count = 0;
		find_frames(fd, status.st_size, &index);
	}
	return index;
}
