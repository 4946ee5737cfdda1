// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "ui/trend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"

/* Rows remembered, which is also the most that are worked out in one pass. */
#define TRENDS_MAX 512
/* Rows to read for one frame: a few milliseconds' worth. */
#define FRAME_ROWS 100000

struct trend {
	struct scope scope;
	bool is_remainder; /* the exits of its reason that have no cause */
	uint64_t last_used;
	/* Interval N is at N % TREND_MAX, if the tag there is N + 1. */
	size_t tags[TREND_MAX];
	float rates[TREND_MAX];
	uint64_t exits; /* while an interval is being counted */
};

struct trends {
	struct trend list[TRENDS_MAX];
	uint64_t clock;
	size_t rows_read; /* for this frame */
	bool incomplete;
	uint64_t frame_start; /* by the clock */
	bool overflowed;      /* the frame has more rows than are remembered */
};

struct trends *trends_new(void)
{
	return xcalloc(1, sizeof(struct trends));
}

void trends_free(struct trends *trends)
{
	free(trends);
}

bool trends_end_frame(struct trends *trends)
{
	bool incomplete = trends->incomplete && !trends->overflowed;

	trends->rows_read = 0;
	trends->incomplete = trends->overflowed = false;
	trends->frame_start = trends->clock;
	return incomplete;
}

static struct trend *find_or_replace(struct trends *trends, const struct scope *scope)
{
	struct trend *oldest = trends->list, *trend;

	for (trend = trends->list; trend < trends->list + TRENDS_MAX; trend++) {
		if (scope_equal(&trend->scope, scope))
			break;
		if (trend->last_used < oldest->last_used)
			oldest = trend;
	}
	if (trend == trends->list + TRENDS_MAX) {
		trend = oldest;
		trends->overflowed |= trend->last_used > trends->frame_start;
		*trend = (struct trend){ .scope = *scope };
		trend->is_remainder = strcmp(scope->cause, CAUSE_NONE) == 0;
	}
	trend->last_used = ++trends->clock;
	return trend;
}

static int compare_places(const struct scope *a, const struct scope *b)
{
	const uint64_t left[] = { a->has_vm,   a->pid,     a->started, a->number,
				  a->has_vcpu, a->vcpu_id, a->tid };
	const uint64_t right[] = { b->has_vm,   b->pid,     b->started, b->number,
				   b->has_vcpu, b->vcpu_id, b->tid };

	return memcmp(left, right, sizeof(left));
}

/* The order of a vCPU's rows. A reason's remainder stands where the reason's own row does. */
static int compare_names(const struct trend *trend, const char *reason, const char *cause)
{
	int order = strcmp(trend->scope.reason, reason);

	if (order)
		return order;
	return strcmp(trend->is_remainder ? "" : trend->scope.cause, cause ? cause : "");
}

static int compare_trends(const void *left, const void *right)
{
	const struct trend *a = *(struct trend *const *)left, *b = *(struct trend *const *)right;
	int order = compare_places(&a->scope, &b->scope);

	return order ? order
		     : compare_names(a, b->scope.reason, b->is_remainder ? NULL : b->scope.cause);
}

/* Both lists are in the same order, so one walk over the packed rows serves every row. */
static void count_vcpu(struct trends *trends, const struct vcpu *vcpu, struct trend **rows,
		       size_t count)
{
	struct trend *remainder = NULL;
	size_t i = 0;

	for (; i < count && !*rows[i]->scope.reason; i++)
		rows[i]->exits += vcpu->exits;
	packed_rows_skim_each(cursor, i < count ? vcpu->rows[DIM_CAUSE] : NULL) {
		const struct count_row *counted = &cursor.row;
		int order;

		trends->rows_read++;
		if (!counted->cause)
			remainder = NULL;
		else if (remainder)
			remainder->exits -= min_u64(remainder->exits, counted->stats.exits);
		for (; i < count &&
		       (order = compare_names(rows[i], counted->reason, counted->cause)) <= 0;
		     i++) {
			if (order < 0)
				continue;
			rows[i]->exits += counted->stats.exits;
			if (rows[i]->is_remainder)
				remainder = rows[i];
		}
		if (i == count && !remainder)
			return;
	}
}

/* @rows are all of the same VM and vCPU, or of all. */
static void count_place(struct trends *trends, const struct snapshot *snapshot, struct trend **rows,
			size_t count)
{
	const struct scope *place = &rows[0]->scope;
	const struct vm *vm = snapshot->vms;
	size_t nr_vms = snapshot->nr_vms;

	if (place->has_vm) {
		vm = snapshot_find_vm(snapshot, place->pid, place->started, place->number);
		nr_vms = vm ? 1 : 0;
	}
	for (; nr_vms; nr_vms--, vm++) {
		if (place->has_vcpu) {
			const struct vcpu *vcpu = vm_find_vcpu(vm, place->vcpu_id, place->tid);

			if (vcpu)
				count_vcpu(trends, vcpu, rows, count);
			continue;
		}
		vm_for_each_vcpu(vcpu, vm)
			count_vcpu(trends, vcpu, rows, count);
	}
}

static void learn_interval(struct trends *trends, const struct snapshot *snapshot, size_t index,
			   struct trend **sorted, size_t count)
{
	struct trend *missing[TRENDS_MAX];
	size_t nr_missing = 0, slot = index % TREND_MAX;

	for (size_t i = 0; i < count; i++) {
		if (sorted[i]->tags[slot] == index + 1)
			continue;
		if (trends->rows_read >= FRAME_ROWS) {
			trends->incomplete = true;
			return;
		}
		sorted[i]->tags[slot] = index + 1;
		sorted[i]->exits = 0;
		missing[nr_missing++] = sorted[i];
	}
	for (size_t first = 0, end; first < nr_missing; first = end) {
		for (end = first + 1; end < nr_missing; end++)
			if (compare_places(&missing[first]->scope, &missing[end]->scope))
				break;
		count_place(trends, snapshot, missing + first, end - first);
	}
	for (size_t i = 0; i < nr_missing; i++)
		missing[i]->rates[slot] =
			(double)missing[i]->exits * NS_PER_SEC / snapshot->interval_ns;
}

int trends_get(struct trends *trends, const struct timeline *timeline, const struct scope *scopes,
	       size_t nr_scopes, int length, float (*values)[TREND_MAX])
{
	length = min_u64(min_u64(length, TREND_MAX), timeline->position + 1);
	for (size_t done = 0; length && done < nr_scopes; done += TRENDS_MAX) {
		struct trend *rows[TRENDS_MAX], *sorted[TRENDS_MAX];
		size_t count = min_u64(nr_scopes - done, TRENDS_MAX);

		for (size_t i = 0; i < count; i++)
			sorted[i] = rows[i] = find_or_replace(trends, &scopes[done + i]);
		qsort(sorted, count, sizeof(*sorted), compare_trends);
		for (int age = 0; age < length; age++) {

			size_t index = timeline->position - age, slot = index % TREND_MAX;
			const struct snapshot *snapshot = timeline_get(timeline, index);

			if (snapshot && snapshot->interval_ns)
				learn_interval(trends, snapshot, index, sorted, count);
			for (size_t i = 0; i < count; i++)
				values[done + i][length - 1 - age] =
					rows[i]->tags[slot] == index + 1 ? rows[i]->rates[slot]
									 : NAN;
		}
	}
	return length;
}
