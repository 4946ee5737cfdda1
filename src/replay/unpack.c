// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#ifdef HAVE_ARCHIVE
#include <archive.h>
#endif
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "replay/unpack.h"

#define CHUNK_SIZE (64u << 10)

struct unpack {
	const struct unpack_source *source;
	struct spill_file *copy;
	struct archive *archive;
	const char *packing;       /* "gzip" and so on; or NULL */
	uint64_t done, zeros;      /* bytes read, and bytes left out of the copy */
	uint64_t last_bytes;       /* the last eight that were read, as a little-endian number */
	bool source_ended, failed; /* the latter has set the error */
	bool ended, is_cut;
	struct error *error;
	uint8_t raw[CHUNK_SIZE], plain[CHUNK_SIZE];
};

/* Returns the number of bytes, 0 at the end, or -1. */
static ssize_t read_source(struct unpack *unpack, uint8_t *data)
{
	const struct unpack_source *source = unpack->source;
	struct pollfd wait = { .fd = source->fd, .events = POLLIN };

	while (source->progress(source->context, unpack->done, source->size, unpack->error)) {
		ssize_t got;

		/* A silent writer must not keep the user from quitting. */
		if (poll(&wait, 1, 100) <= 0)
			continue;
		got = read(source->fd, data, CHUNK_SIZE);
		if (got < 0 && (errno == EINTR || errno == EAGAIN))
			continue;
		if (got < 0) {
			error_errno(unpack->error, errno, _("cannot read %s"), source->name);
			break;
		}
		for (ssize_t i = got > 8 ? got - 8 : 0; i < got; i++)
			unpack->last_bytes = unpack->last_bytes >> 8 | (uint64_t)data[i] << 56;
		unpack->done += got;
		unpack->source_ended = !got;
		return got;
	}
	unpack->failed = true;
	return -1;
}

#ifdef HAVE_ARCHIVE

static la_ssize_t feed(__attribute__((unused)) struct archive *archive, void *context,
		       const void **data)
{
	struct unpack *unpack = context;

	*data = unpack->raw;
	return read_source(unpack, unpack->raw);
}

/* Returns one of libarchive's codes. */
static int open_archive(struct unpack *unpack)
{
	struct archive *archive = unpack->archive = archive_read_new();
	struct archive_entry *entry;

	if (!archive)
		out_of_memory();
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	if (archive_read_open(archive, unpack, NULL, feed, NULL))
		return ARCHIVE_FATAL;
	if (archive_filter_count(archive) > 1)
		unpack->packing = archive_filter_name(archive, 0);
	return archive_read_next_header(archive, &entry);
}

/* The CRC-32 of what was unpacked, from its byte @at on. */
static uint32_t checksum(struct unpack *unpack, uint64_t at)
{
	uint32_t crc = 0;

	memset(unpack->plain, 0, CHUNK_SIZE);
	while (at < unpack->zeros) {
		size_t size = min_u64(CHUNK_SIZE, unpack->zeros - at);

		crc = crc32_z(crc, unpack->plain, size);
		at += size;
	}
	for (at -= unpack->zeros; at < unpack->copy->size && !unpack->failed; at += CHUNK_SIZE) {
		size_t size = min_u64(CHUNK_SIZE, unpack->copy->size - at);

		unpack->failed = spill_read(unpack->copy, at, unpack->plain, size, unpack->error);
		crc = crc32_z(crc, unpack->plain, size);
	}
	return crc;
}

/*
 * libarchive neither checks gzip's checksum nor minds what follows the data. A gzip file ends with
 * the checksum and the length, modulo 2^32, of the last of its parts.
 */
static bool has_right_checksum(struct unpack *unpack)
{
	const uint64_t size = unpack->zeros + unpack->copy->size;
	uint32_t length;

	if (archive_filter_count(unpack->archive) != 2 ||
	    archive_filter_code(unpack->archive, 0) != ARCHIVE_FILTER_GZIP)
		return true;
	while (read_source(unpack, unpack->raw) > 0)
		continue;
	length = unpack->last_bytes >> 32;
	return length <= size && checksum(unpack, (uint32_t)size == length ? 0 : size - length) ==
					 (uint32_t)unpack->last_bytes;
}

static ssize_t read_plain(struct unpack *unpack)
{
	const char *name = unpack->source->name;
	ssize_t got = unpack->archive ? ARCHIVE_OK : open_archive(unpack);

	if (got == ARCHIVE_EOF)
		return 0;
	if (got == ARCHIVE_OK)
		got = archive_read_data(unpack->archive, unpack->plain, CHUNK_SIZE);
	/* Bytes before a cut are right. Before any other fault, they need not be. */
	unpack->is_cut = got < 0 && unpack->source_ended && unpack->copy->size;
	if (unpack->is_cut)
		return 0;
	if ((got < 0 || (!got && !has_right_checksum(unpack))) && !unpack->failed)
		return error_set(unpack->error,
				 _("%s: the compressed data is cut short or damaged"), name);
	return unpack->failed ? -1 : got;
}

#else

static ssize_t read_plain(struct unpack *unpack)
{
	return read_source(unpack, unpack->plain);
}

#endif

struct unpack *unpack_new(const struct unpack_source *source, struct spill_file *copy)
{
	struct unpack *unpack = xcalloc(1, sizeof(*unpack));

	unpack->source = source;
	unpack->copy = copy;
	return unpack;
}

char *unpack_end(struct unpack *unpack)
{
	char *note = NULL;

	if (unpack->is_cut)
		note = xasprintf(_("%s: the %s data is cut short"), unpack->source->name,
				 unpack->packing);
#ifdef HAVE_ARCHIVE
	archive_read_free(unpack->archive);
#endif
	free(unpack);
	return note;
}

int unpack_copy(struct unpack *unpack, uint64_t size, struct error *error)
{
	unpack->error = error;
	while (!unpack->ended && unpack->copy->size < size) {
		ssize_t got = read_plain(unpack), zeros = 0;

		if (got < 0)
			return -1;
		/* Only a file's zeros are sure to end. */
		if (unpack->source->size && !unpack->copy->size)
			while (zeros < got && !unpack->plain[zeros])
				zeros++;
		unpack->zeros += zeros;
		unpack->ended = !got;
		if (spill_append(unpack->copy, unpack->plain + zeros, got - zeros, error))
			return -1;
	}
	return 0;
}

bool unpack_skipped_zeros(const struct unpack *unpack)
{
	return unpack->zeros;
}

bool unpack_changes_nothing(const struct unpack *unpack)
{
	return !unpack->packing && !unpack->zeros;
}
