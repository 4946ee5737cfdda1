/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_PROGRAMS_H
#define KVMTOP_SOURCE_BPF_PROGRAMS_H

/*
 * The BPF programs in the kernel, and their memory mapped into this process. Nothing is pinned, so
 * all of it goes with the process, however that ends.
 */

#include "source/bpf/codec.h"

/* One side's rows. */
struct row_table {
	int fd;
	uint8_t *rows;
	size_t nr_rows;
	size_t row_size;
};

/* Called for each message; @context is the caller's. */
typedef void programs_receive_fn(void *context, const struct message *message);

struct programs {
	struct control *control;
	struct slot *slots;
	size_t nr_slots;
	struct row_table tables[2];
	int ring_fd;

	/* The rest is private. */
	struct bpf_object *object;
	struct ring_buffer *ring;
	programs_receive_fn *receive;
	void *context;
	size_t budget;
	struct bpf_link **links;
	size_t nr_links;
	size_t rows_wanted;
	size_t rows_max;
};

/*
 * Loads and attaches the programs that @settings->level needs. They count nothing until the first
 * programs_turn(). @follow_pid is as in struct source_config. NULL on failure.
 */
struct programs *programs_open(const struct codec *codec, struct settings *settings,
			       int32_t follow_pid, struct error *error);
void programs_close(struct programs *programs);

/* Begins the next epoch, and returns the time at which it did. */
uint64_t programs_turn(struct programs *programs);
/* Waits until no program is left in the epoch before, which takes some milliseconds. */
int programs_settle(struct programs *programs, struct error *error);
/* Readies the side of @epoch, whose rows have been cleared, for its next use; it may grow. */
void programs_recycle(struct programs *programs, uint32_t epoch);

/* Takes at most a ring's worth of messages. */
int programs_receive(struct programs *programs, programs_receive_fn *receive, void *context,
		     struct error *error);

/* The events, since the start, for which the kernel says that it ran no program. */
uint64_t programs_missed(const struct programs *programs);

/* @number counts from 1. NULL for 0. */
static inline struct row *row_table_get(const struct row_table *table, uint32_t number)
{
	if (!number || number > table->nr_rows)
		return NULL;
	return (struct row *)(void *)(table->rows + (number - 1) * table->row_size);
}

#endif
