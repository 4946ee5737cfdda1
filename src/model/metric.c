// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <math.h>

#include "base/nls.h"
#include "model/metric.h"
#include "model/packed_stats.h"

#define KEPT(id_, member, merge_)                                                                  \
	.id = (id_), .offset = offsetof(struct stats, member), .merge = (merge_)
#define DERIVED(function) .merge = MERGE_DERIVED, .derive = (function)
#define DURATION          .is_time = true, .of_durations = true

/* "timed" stands before all that is of durations, since it tells a reader whether they follow. */
const struct metric metric_table[] = {
	{
		KEPT(METRIC_EXITS, exits, MERGE_SUM),
		.json = "exits",
		.column = "exits",
		.title = N_("EXITS"),
		.help = N_("the number of exits"),
		.prometheus = "exits_total",
		.prometheus_help = "Exits from the guest, by reason.",
	},
	{ KEPT(METRIC_TO_VMM, to_vmm, MERGE_SUM), .json = "to_vmm", .needs = KNOWS_VMM },
	{ KEPT(METRIC_TIMED, timed, MERGE_SUM), .json = "timed", .zero_if_absent = true,
	  .column = "timed", .title = N_("TIMED"), .help = N_("the number of durations measured") },
	{ KEPT(METRIC_TOTAL, total_ns, MERGE_SUM), DURATION, .json = "total_ns", .column = "total",
	  .title = N_("TOTAL"), .help = N_("the sum of durations, halts included") },
	{ KEPT(METRIC_HALT, halt_ns, MERGE_SUM), DURATION, .json = "halt_ns",
	  .zero_if_absent = true },
	{ KEPT(METRIC_MIN, min_ns, MERGE_MIN), DURATION, .json = "min_ns", .column = "min",
	  .title = N_("MIN"), .help = N_("the shortest duration") },
	{ KEPT(METRIC_MAX, max_ns, MERGE_MAX), DURATION, .json = "max_ns", .column = "max",
	  .title = N_("MAX"),
	  .help = N_("the longest duration; for a VM or vCPU, halts left out") },
	{ KEPT(METRIC_SQUARES, squares, MERGE_WIDE_SUM), .of_durations = true,
	  .json = "squares_ns2" },
	{
		KEPT(METRIC_WAIT, wait_ns, MERGE_SUM),
		DURATION,
		.needs = KNOWS_WAIT,
		.json = "wait_ns",
		.column = "waited",
		.title = N_("WAITED"),
		.help = N_("the part of all durations spent runnable without a CPU"),
		.prometheus = "exit_wait_seconds_total",
		.prometheus_help = "Time in which exits waited for a host CPU, by reason.",
	},
	{
		KEPT(METRIC_HALT_WAIT, halt_wait_ns, MERGE_SUM),
		DURATION,
		.needs = KNOWS_WAIT,
		.json = "halt_wait_ns",
	},
	{
		DERIVED(stats_cost_ns),
		DURATION,
		.column = "cost",
		.title = N_("COST"),
		.help = N_("the sum of durations, less halts and waiting for a CPU"),
		.prometheus = "exit_handling_seconds_total",
		.prometheus_help =
			"Time spent on exits, by reason, less halts and waiting for a CPU.",
	},
};

const size_t nr_metrics = ARRAY_SIZE(metric_table);
_Static_assert(ARRAY_SIZE(metric_table) <= METRICS_MAX, "raise METRICS_MAX");

/* Unrolled, a loop over the table becomes the code that one would write by hand. */
#define unrolled_for_each_metric(metric)                                                           \
	_Pragma("GCC unroll 64") for (const struct metric *metric = metric_table; /* NOLINT */     \
				      (metric) < metric_table + ARRAY_SIZE(metric_table);          \
				      (metric)++)

#define WIDE_UNKNOWN ((struct wide_sum){ UNKNOWN, UNKNOWN })

double wide_to_real(struct wide_sum sum)
{
	return sum.high == UNKNOWN ? NAN : (double)sum.high * 0x1p64 + (double)sum.low;
}

struct wide_sum wide_from_real(double real)
{
	if (!(real >= 0 && real < 0x1p128))
		return WIDE_UNKNOWN;
	return (struct wide_sum){ .low = fmod(real, 0x1p64), .high = real / 0x1p64 };
}

static struct wide_sum *wide_place(const struct metric *metric, const struct stats *stats)
{
	return (struct wide_sum *)metric_place(metric, stats);
}

static inline void add_wide(struct wide_sum *sum, const struct wide_sum *part)
{
	sum->low += part->low;
	sum->high = add_known(add_known(sum->high, part->high), sum->low < part->low);
	if (sum->high == UNKNOWN)
		sum->low = UNKNOWN;
}

CORE_INLINE void add_stats(struct stats *restrict sum, const struct stats *restrict part)
{
	bool first = !sum->timed, timed = part->timed;

	unrolled_for_each_metric(metric) {
		uint64_t *place = metric_place(metric, sum), value = *metric_place(metric, part);

		if (metric->of_durations && !timed)
			continue;
		if (metric->merge == MERGE_SUM)
			*place = add_known(*place, value);
		else if (metric->merge == MERGE_WIDE_SUM)
			add_wide(wide_place(metric, sum), wide_place(metric, part));
		else if (metric->merge == MERGE_MIN)
			*place = first ? value : min_u64(*place, value);
		else if (metric->merge == MERGE_MAX)
			*place = first ? value : max_u64(*place, value);
	}
}

void stats_add(struct stats *sum, const struct stats *part)
{
	add_stats(sum, part);
}

const uint8_t *stats_add_packed(struct stats *sum, uint64_t exits, const uint8_t *codes)
{
	struct stats part;
	const uint8_t *end = stats_unpack(codes, &part);

	part.exits = exits;
	add_stats(sum, &part);
	return end;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
	return whole == UNKNOWN || part == UNKNOWN ? UNKNOWN : whole - min_u64(whole, part);
}

static void subtract_wide(struct wide_sum *whole, const struct wide_sum *part)
{
	double before = wide_to_real(*whole), left = before - wide_to_real(*part);

	/* A log rounds these sums, and what that leaves of two nearly equal ones is noise. */
	*whole = left > before * 1e-6 ? wide_from_real(left) : WIDE_UNKNOWN;
}

void stats_subtract(struct stats *whole, const struct stats *part)
{
	for_each_kept_metric(metric) {
		uint64_t *place = metric_place(metric, whole), value = *metric_place(metric, part);

		if (metric->of_durations && !part->timed)
			continue;
		if (metric->merge == MERGE_SUM)
			*place = less(*place, value);
		else if (metric->merge == MERGE_WIDE_SUM)
			subtract_wide(wide_place(metric, whole), wide_place(metric, part));
		else if (!whole->timed ||
			 (metric->merge == MERGE_MIN ? value <= *place : value >= *place))
			*place = UNKNOWN;
	}
	whole->halt_ns = min_u64(whole->halt_ns, whole->total_ns);
}

void stats_limit(struct stats *stats, unsigned int knows)
{
	unrolled_for_each_metric(metric) {
		if (metric->needs & ~knows && (stats->timed || !metric->of_durations))
			*metric_place(metric, stats) = UNKNOWN;
	}
}

bool stats_has_news(const struct stats *stats)
{
	unrolled_for_each_metric(metric) {
		uint64_t value = *metric_place(metric, stats);

		if (!metric->of_durations && value && value != UNKNOWN)
			return true;
	}
	return false;
}

bool stats_has_only_exits(const struct stats *stats)
{
	unrolled_for_each_metric(metric) {
		if (metric->id != METRIC_EXITS && !metric->of_durations &&
		    metric_value(metric, stats))
			return false;
	}
	return true;
}

uint64_t stats_avg_ns(const struct stats *stats)
{
	if (!stats->timed || stats->total_ns == UNKNOWN)
		return UNKNOWN;
	return stats->total_ns / stats->timed +
	       (stats->total_ns % stats->timed > (stats->timed - 1) / 2);
}

uint64_t stats_cost_ns(const struct stats *stats)
{
	uint64_t wait_ns = less(stats->wait_ns, stats->halt_wait_ns);

	return less(less(stats->total_ns, stats->halt_ns), wait_ns == UNKNOWN ? 0 : wait_ns);
}

uint64_t stats_quantile(const struct stats *stats, const struct hist *hist, double q)
{
	uint64_t ns = hist_quantile(hist, q);

	if (ns == UNKNOWN || stats->min_ns == UNKNOWN)
		return ns;
	return min_u64(max_u64(ns, stats->min_ns), stats->max_ns);
}
