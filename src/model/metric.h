/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_METRIC_H
#define KVMTOP_MODEL_METRIC_H

/*
 * The numbers that a row of exits has. Sums, packing, the log, the codec, Prometheus and columns
 * all follow from one table. A new number needs a member of struct stats, and a row there.
 */

#include "base/hist.h"
#include "base/varint.h"
#include "core/stats.h"

/* These are on disk, so none is ever given to another metric. Derived metrics have none. */
enum metric_id {
	METRIC_EXITS = 1,
	METRIC_TO_VMM = 2,
	METRIC_TIMED = 3,
	METRIC_TOTAL = 4,
	METRIC_HALT = 5,
	METRIC_MIN = 6,
	METRIC_MAX = 7,
	METRIC_SQUARES = 8,
	METRIC_WAIT = 9,
	METRIC_HALT_WAIT = 10,
};

/* A set of metrics has a bit for each id. */
#define METRIC_BIT(id) (UINT64_C(1) << (id))
#define ALL_METRICS    UINT64_MAX

enum metric_merge {
	MERGE_SUM,
	MERGE_WIDE_SUM, /* of a struct wide_sum */
	MERGE_MIN,
	MERGE_MAX,
	MERGE_DERIVED, /* it is not kept, but computed from the others */
};

/* What a source can tell besides exits and their durations. */
enum knowledge {
	KNOWS_VMM = 1 << 0,  /* returns to user space */
	KNOWS_WAIT = 1 << 1, /* waiting for a CPU */
	KNOWS_ALL = KNOWS_VMM | KNOWS_WAIT,
};

struct metric {
	enum metric_id id;
	const char *json;         /* NULL if it is derived */
	const char *column;       /* or NULL, like the next four */
	const char *title, *help; /* of the column; not yet translated */
	const char *prometheus;   /* a counter by reason, after "kvmtop_" */
	const char *prometheus_help;
	bool is_time;        /* in nanoseconds; else it is a count */
	bool of_durations;   /* it describes the timed exits, and is empty without any */
	bool zero_if_absent; /* from a log; else it is then unknown */
	unsigned int needs;  /* enum knowledge */
	enum metric_merge merge;
	size_t offset; /* in struct stats */
	uint64_t (*derive)(const struct stats *stats);
};

/* Those that are kept come first, in the order of the log. */
extern const struct metric metric_table[];
extern const size_t nr_metrics;

#define METRICS_MAX 32

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define for_each_metric(metric_)                                                                   \
	for (const struct metric *metric_ = metric_table; metric_ < metric_table + nr_metrics;     \
	     metric_++)
#define for_each_kept_metric(metric_)                                                              \
	for (const struct metric *metric_ = metric_table; metric_->merge != MERGE_DERIVED;         \
	     metric_++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where @stats keeps @metric. A wide sum is two such words, the low one first. */
static inline uint64_t *metric_place(const struct metric *metric, const struct stats *stats)
{
	return (uint64_t *)(void *)((char *)stats + metric->offset);
}

static inline uint64_t metric_value(const struct metric *metric, const struct stats *stats)
{
	return metric->derive ? metric->derive(stats) : *metric_place(metric, stats);
}

/* Unknown is NaN. */
double wide_to_real(struct wide_sum sum);
struct wide_sum wide_from_real(double real);

#define STATS_EMPTY ((struct stats){ .min_ns = UNKNOWN, .max_ns = UNKNOWN })

void stats_add(struct stats *sum, const struct stats *part);
/* The same for a part as packed_stats.h has it. Returns the end of its bytes. */
const uint8_t *stats_add_packed(struct stats *sum, uint64_t exits, const uint8_t *codes);
/* An extreme that @part may have held becomes unknown. */
void stats_subtract(struct stats *whole, const struct stats *part);
/* Makes unknown what a source that @knows only so much cannot tell. */
void stats_limit(struct stats *stats, unsigned int knows);
/* Whether anything happened. */
bool stats_has_news(const struct stats *stats);
bool stats_has_only_exits(const struct stats *stats);

uint64_t stats_avg_ns(const struct stats *stats);
/* What the host spent on these exits: their durations, less halts and waiting for a CPU. */
uint64_t stats_cost_ns(const struct stats *stats);
/* The quantile @q of @hist, kept within the exact minimum and maximum; UNKNOWN without samples. */
uint64_t stats_quantile(const struct stats *stats, const struct hist *hist, double q);

/* Whether the waiting is not known, so that the cost is an upper bound. */
static inline bool stats_cost_has_waiting(const struct stats *stats)
{
	return stats->total_ns > stats->halt_ns &&
	       (stats->wait_ns == UNKNOWN || stats->halt_wait_ns == UNKNOWN);
}

/* Whether these durations are mostly idleness, and so must not rank as cost. */
static inline bool stats_is_halt(const struct stats *stats)
{
	return stats->halt_ns > stats->total_ns / 2;
}

#endif
