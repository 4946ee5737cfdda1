// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* An interval's rows share blocks of memory, which no sum may keep for long. */

#include "model/history.h"
#include "model/merge.h"
#include "toy_arch.h"

#define INTERVALS 100

static struct block_source blocks;
static size_t nr_shared; /* lists that are in a block now */

void *__real_shared_block_alloc(struct block_source *source, size_t size);
void *__wrap_shared_block_alloc(struct block_source *source, size_t size);
void __real_shared_block_free(void *object);
void __wrap_shared_block_free(void *object);

void *__wrap_shared_block_alloc(struct block_source *source, size_t size)
{
	nr_shared++;
	return __real_shared_block_alloc(source, size);
}

void __wrap_shared_block_free(void *object)
{
	nr_shared--;
	__real_shared_block_free(object);
}

/* Of one VM. vCPU @number makes its only exit in it. */
static struct snapshot *interval(int32_t number)
{
	const struct exit exit = { .key.reason = TOY_CALL, .esr = UNKNOWN, .uncounted = true };
	struct snapshot *snapshot = snapshot_new();
	struct vm *vm = snapshot_add_vm(snapshot, 100, 1, "vm");
	struct count_table table = { 0 };

	for (int32_t id = 0; id < INTERVALS; id++)
		vm_add_vcpu(vm, id, 101 + id);
	count_table_count(&table, &exit, 1000, false);
	count_table_pack(&table, &toy_names, KNOWS_ALL, &blocks, vm->vcpus[number].rows);
	snapshot_finish(snapshot);
	return snapshot;
}

static void expect_whole_and_apart(struct snapshot *total)
{
	block_source_release(&blocks);
	assert_int_equal(total->exits, INTERVALS);
	assert_int_equal(nr_shared, 0);
	snapshot_unref(total);
}

TEST(a_total_keeps_no_block_longer_than_a_history)
{
	struct snapshot *total = NULL;

	for (int32_t i = 0; i < INTERVALS; i++) {
		struct snapshot *next = interval(i);

		assert_in_range(nr_shared, 1, HISTORY_MIN);
		snapshot_defer(&total, next, ENDED_ON_SCREEN, i);
		snapshot_unref(next);
	}
	snapshot_settle(total);
	expect_whole_and_apart(total);
}

TEST(a_long_sum_keeps_only_recent_blocks)
{
	struct long_sum sum = { 0 };

	for (int32_t i = 0; i < INTERVALS; i++) {
		struct snapshot *next = interval(i);

		assert_in_range(nr_shared, 1, CHAIN_MAX);
		long_sum_add(&sum, next);
		snapshot_unref(next);
	}
	expect_whole_and_apart(long_sum_take(&sum));
}

TEST(objects_of_every_size_outlast_their_source)
{
	uint8_t *objects[SHARED_OBJECT_MAX + 1], expected[SHARED_OBJECT_MAX];

	for (size_t size = 0; size < ARRAY_SIZE(objects); size++)
		objects[size] = memset(shared_block_alloc(&blocks, size), (uint8_t)size, size);
	block_source_release(&blocks);
	for (size_t size = 0; size < ARRAY_SIZE(objects); size++) {
		assert_int_equal((uintptr_t)objects[size] % sizeof(uint64_t), 0);
		assert_memory_equal(objects[size], memset(expected, (uint8_t)size, size), size);
		shared_block_free(objects[size]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_total_keeps_no_block_longer_than_a_history),
		cmocka_unit_test(a_long_sum_keeps_only_recent_blocks),
		cmocka_unit_test(objects_of_every_size_outlast_their_source),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
