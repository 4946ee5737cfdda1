// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/shared_block.h"
#include "base/types.h"

/* Each object follows a word that points to its block. */
union word {
	struct shared_block *block;
	uint64_t number;
};

struct shared_block {
	atomic_uint users; /* its objects, and its source while it is open */
	union word words[8 * SHARED_OBJECT_MAX / sizeof(union word)];
};

static void leave(struct shared_block *block)
{
	if (block && atomic_fetch_sub(&block->users, 1) == 1)
		free(block);
}

void *shared_block_alloc(struct block_source *source, size_t size)
{
	size_t nr_words = 1 + (size + sizeof(union word) - 1) / sizeof(union word);
	struct shared_block *block = source->open;
	union word *start;

	assert(size <= SHARED_OBJECT_MAX);
	if (!block || source->used + nr_words > ARRAY_SIZE(block->words)) {
		leave(block);
		block = xmalloc(sizeof(*block));
		atomic_init(&block->users, 1);
		*source = (struct block_source){ .open = block };
	}
	atomic_fetch_add(&block->users, 1);
	start = &block->words[source->used];
	source->used += nr_words;
	start->block = block;
	return start + 1;
}

void shared_block_free(void *object)
{
	leave(((union word *)object)[-1].block);
}

void block_source_release(struct block_source *source)
{
	leave(source->open);
	*source = (struct block_source){ 0 };
}
