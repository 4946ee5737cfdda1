// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/*
 * A vCPU of host.sh's synthetic host: writes ring pages of hypercalls to one CPU's buffer.
 *
 * Usage: guest FIFO TID[+] EXITS [PAGE_SIZE]
 *
 * After a +, each exit is made by the next thread.
 * With EXITS 0 it floods the buffer until it is killed. As in the kernel, a page that finds no room
 * is lost, and the next one says so.
 */

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "source/tracefs/page.h"

#define RET_TRAP 2
#define EC_HVC64 0x16

/* As in host.sh's formats. */
enum {
	ID_ENTRY = 1,
	ID_EXIT
};

struct record {
	uint32_t header;
	uint16_t type, unused;
	int32_t tid;
	uint32_t ret, esr_ec, vcpu_pc;
};

struct page {
	uint64_t time_ns;
	uint64_t commit;
	struct record records[];
};

static void fill(struct page *page, int32_t tid, bool many, size_t exits)
{
	const uint32_t words = sizeof(struct record) / 4 - 1;
	struct record record = {
		.header = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? words << ENTRY_TIME_BITS : words,
		.tid = tid,
		.ret = RET_TRAP,
		.esr_ec = EC_HVC64,
	};

	for (size_t i = 0; i < 2 * exits; i++) {
		record.type = i % 2 ? ID_ENTRY : ID_EXIT;
		page->records[i] = record;
		record.tid += many && i % 2;
	}
	page->commit = 2 * exits * sizeof(record);
}

static bool put(int fd, struct page *page, size_t size)
{
	page->time_ns = clock_mono_ns();
	return write(fd, page, size) == (ssize_t)size;
}

static void flood(int fd, struct page *page, size_t size)
{
	for (;;) {
		if (put(fd, page, size))
			page->commit &= PAGE_COMMIT_LENGTH;
		else
			page->commit |= PAGE_COMMIT_MISSED;
	}
}

int main(int argc, char **argv)
{
	size_t size, room, exits;
	struct page *page;
	int fd;

	if (argc < 4)
		errx(2, "usage: guest FIFO TID[+] EXITS [PAGE_SIZE]");
	fd = open(argv[1], O_WRONLY | O_NONBLOCK);
	if (fd < 0)
		err(1, "%s", argv[1]);
	size = argc > 4 ? strtoul(argv[4], NULL, 10) : (size_t)getpagesize();
	room = (size - sizeof(*page)) / (2 * sizeof(struct record));
	exits = strtoul(argv[3], NULL, 10);
	if (exits > room)
		errx(2, "a page holds only %zu exits", room);
	page = xcalloc(1, size);
	fill(page, strtol(argv[2], NULL, 10), strchr(argv[2], '+'), exits ? exits : room);

	if (!exits)
		flood(fd, page, size);
	if (!put(fd, page, size))
		err(1, "%s", argv[1]);
	free(page);
	return 0;
}
