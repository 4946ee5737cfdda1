/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_VIEW_ROW_H
#define KVMTOP_VIEW_ROW_H

/* The inside of a table, for the files of this folder. */

#include <math.h>

#include "view/sum.h"

#define IN(view)    (1u << (view))
#define IN_THREADS  (IN(VIEW_VMS) | IN(VIEW_VCPUS))
#define IN_TALLIES  (IN(VIEW_REASONS) | IN(VIEW_CAUSES))
#define IN_COUNTING (IN_THREADS | IN_TALLIES)

/* The baseline's side of a row. */
struct row_base {
	bool known;
	uint64_t exits;
	uint64_t avg_ns;
	struct vcpu_range vcpus;
};

struct row {
	const struct vm *vm;     /* NULL for a reason or a cause */
	struct vcpu_range vcpus; /* those that the row sums */
	bool other_threads;      /* it stands for the VMM's threads that are no vCPUs */
	const struct slow_exit *slow;
	const char *reason; /* NULL for a VM or a vCPU */
	const char *cause;
	uint64_t esr;
	struct stats stats;
	struct stats timing; /* what durations are shown of: without halts for a VM or a vCPU */
	uint64_t p50_ns, p99_ns;
	uint64_t time_ns[TIME_PARTS];
	uint64_t span_ns; /* the sum of those known */
	const char *top_reason;
	uint64_t top_exits;
	char top[EXIT_NAME_MAX + 8];
	struct row_base base;
};

struct table {
	const struct snapshot *snapshot;
	const struct snapshot *baseline;
	enum view view;
	struct scope scope;

	struct row *rows;
	size_t nr_rows;
	uint64_t exits;                         /* in all rows, shown or not */
	uint64_t cost_ns;                       /* likewise; halts left out */
	struct tallies *tallies, *base_tallies; /* which the rows' names point into */
	char note[256];

	const struct row **shown; /* filtered and sorted */
	size_t nr_shown;

	struct column *columns;
	size_t nr_columns;
	struct column sort;
	bool ascending;
	char **strings; /* of the counters' columns */
	size_t nr_strings;
};

/* Makes the rows of the table's view and scope, in their natural order. */
void rows_build(struct table *table, const struct query *query);

/* Sets the table's columns and its sort column. */
void columns_choose(struct table *table, const struct query *query);
/* A fixed column; NULL if there is none with this id. */
const struct column *column_find(const char *id);

/* Whether @id is spelled like that of a counter's column. */
bool counter_column_id(const char *id);
/* The column with such an id. Its cells are unknown if the snapshot lacks the counter. */
struct column counter_column(struct table *table, const char *id);
/* Appends the columns that the snapshot's counters call for. */
void counter_columns_add(struct table *table, const struct query *query);

/* Hands @text to the table, which frees it. */
const char *table_keep(struct table *table, char *text);

static inline uint64_t stats_avg_ns(const struct stats *stats)
{
	if (!stats->timed || stats->total_ns == UNKNOWN)
		return UNKNOWN;
	return stats->total_ns / stats->timed +
	       (stats->total_ns % stats->timed > (stats->timed - 1) / 2);
}

static inline uint64_t stats_cost_ns(const struct stats *stats)
{
	if (stats->total_ns == UNKNOWN)
		return UNKNOWN;
	return stats->total_ns - min_u64(stats->total_ns, stats->halt_ns);
}

/* NaN if either is unknown, or @whole is 0. */
static inline double ratio(uint64_t part, uint64_t whole)
{
	return part == UNKNOWN || whole == UNKNOWN || !whole ? NAN : (double)part / (double)whole;
}

static inline struct cell cell_unknown(void)
{
	return (struct cell){ .state = CELL_UNKNOWN };
}

static inline struct cell cell_not_applicable(const char *label)
{
	return (struct cell){ .state = CELL_NOT_APPLICABLE, .label = label };
}

static inline struct cell cell_integer(uint64_t value)
{
	return value == UNKNOWN ? cell_unknown() : (struct cell){ .integer = value };
}

static inline struct cell cell_real(double value)
{
	return isfinite(value) ? (struct cell){ .real = value } : cell_unknown();
}

static inline struct cell cell_text(const char *text)
{
	return text && *text ? (struct cell){ .text = text } : cell_unknown();
}

/* The change from @before to @now, either of which may be NaN. */
static inline struct cell cell_change(double now, double before)
{
	if (before == 0 && now > 0)
		return (struct cell){ .real = INFINITY };
	return before > 0 ? cell_real(100 * (now - before) / before) : cell_unknown();
}

#endif
