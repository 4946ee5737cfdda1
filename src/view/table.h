/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_VIEW_TABLE_H
#define KVMTOP_VIEW_TABLE_H

/*
 * A snapshot and a query give a table: typed cells, filtered and sorted. The screen, the text
 * format and CSV all print these.
 */

#include "base/error.h"
#include "model/snapshot.h"

enum view {
	VIEW_VMS,
	VIEW_VCPUS,
	VIEW_REASONS,
	VIEW_CAUSES,
	VIEW_SLOW,
	VIEW_COUNT
};

/* "vms", "vcpus" and so on, as on the command line. */
const char *view_name(enum view view);
bool view_parse(const char *name, enum view *view);

/*
 * A place in All > VM > vCPU > reason > cause; any level may be left open. It is the scope of a
 * query, and the identity of a row: the row's scope is what opening that row shows. All zero is
 * everything.
 */
struct scope {
	bool has_vm;
	bool has_vcpu;
	int32_t pid;
	uint64_t started;
	int32_t vcpu_id;
	int32_t tid;
	char reason[EXIT_NAME_MAX]; /* empty for all */
	char cause[EXIT_NAME_MAX];  /* empty for all */
	uint64_t instant;           /* tells slow exits apart, and selects nothing; else 0 */
};

/* The cause of those exits of a reason that have none. */
#define CAUSE_NONE "(no cause)"
/* The tid of the row for the VMM's threads that are no vCPUs. */
#define SCOPE_OTHER_THREADS (-2)

bool scope_equal(const struct scope *a, const struct scope *b);

enum cell_type {
	CELL_TEXT,     /* not safe to print */
	CELL_ID,       /* integer, written in full */
	CELL_HEX,      /* integer */
	CELL_COUNT,    /* integer */
	CELL_RATE,     /* real, per second or per exit */
	CELL_PERCENT,  /* real, 0 to 100 */
	CELL_CHANGE,   /* real, a signed percentage; infinite if the baseline had none */
	CELL_DURATION, /* integer, in ns */
	CELL_CLOCK,    /* integer, in ns since 1970 */
	CELL_BAR,      /* real, 0 to 100, drawn */
	CELL_STACK,    /* parts, each 0 to 100, drawn */
	CELL_TREND,    /* nothing: the screen draws it from its history */
};

enum cell_state {
	CELL_KNOWN,
	CELL_UNKNOWN,
	CELL_NOT_APPLICABLE, /* such as :h on a VHE host */
};

struct cell {
	enum cell_state state;
	bool estimated;    /* from a counter that was multiplexed, or missed a thread */
	const char *label; /* stands for a value that is not applicable; or NULL */
	union {
		uint64_t integer;
		double real;
		const char *text; /* valid as long as the table */
		float parts[TIME_PARTS];
	};
};

/* What a column or a part of a stack is about. The screen gives each its colour. */
enum column_theme {
	THEME_PLAIN,
	THEME_NAME,
	THEME_GUEST,
	THEME_HOST,
	THEME_HYPERVISOR,
	THEME_VMM,
	THEME_IDLE,
	THEME_WAIT,
};

struct row;
struct table;

struct column {
	const char *id;    /* for -o, --columns and CSV; never translated */
	const char *title; /* N_() */
	const char *help;  /* N_() */
	enum cell_type type;
	enum column_theme theme;
	const enum column_theme *part_themes; /* CELL_STACK: one for each part */
	unsigned int views;                   /* 1 << view, for each view that can show it */
	uint8_t width;                        /* the cells that a value needs; text may use more */
	uint8_t priority; /* on a narrow screen, higher numbers are left out first; 0 never is */
	bool ascending;   /* the direction in which it first sorts */
	bool is_cost;     /* rows that are halts sort last by it */
	bool per_exit;    /* a rate whose every digit matters */
	const char *key;  /* the counter that it shows, or NULL */
	struct cell (*get)(const struct table *table, const struct row *row,
			   const struct column *column);
};

/* The fixed columns, for -O, help and completion. Counters add more to a table. */
const struct column *columns_all(size_t *count);
/* The patterns of those: their ids have KEY for a counter's key, or EVENT for its event. */
const struct column *columns_of_counters(size_t *count);

/* Checks the arguments of --columns and -o, either of which may be NULL. */
int columns_check(enum view view, const char *columns, const char *sort, struct error *error);

/* Each has its own choice of columns. */
enum medium {
	MEDIUM_SCREEN,
	MEDIUM_TEXT,
	MEDIUM_CSV,
	MEDIUM_COUNT
};

struct query {
	enum view view;
	enum medium medium;
	struct scope scope;
	const char *columns; /* ids with commas between; NULL for the view's own choice */
	const char *sort;  /* an id, perhaps after + (high to low) or -; NULL for the view's own */
	const char *match; /* only rows whose names or ids hold this, in any letter case; or NULL */
	bool skip_zero;
	bool skip_other_threads;         /* their rows hold nothing but counters */
	uint64_t slower_than_ns;         /* leaves out slow exits that took less */
	bool totals;                     /* the view's own columns give counts, not rates */
	const struct snapshot *baseline; /* to set beside it, or NULL */
};

/* The snapshots must outlive the table. A column that the view lacks is left out. */
struct table *table_new(const struct snapshot *snapshot, const struct query *query);
void table_free(struct table *table);

size_t table_nr_columns(const struct table *table);
const struct column *table_column(const struct table *table, size_t index);
/* The sort column, which need not be one of those shown. */
const struct column *table_sort_column(const struct table *table, bool *ascending);

size_t table_nr_rows(const struct table *table);
struct cell table_cell(const struct table *table, size_t row, size_t column);
void table_row_scope(const struct table *table, size_t row, struct scope *scope);
/* Whether the row's durations are idleness and not cost. */
bool table_row_is_halt(const struct table *table, size_t row);
/* One translated line on what the rows leave out, such as slow exits not kept; or NULL. */
const char *table_note(const struct table *table);

#define CELL_TEXT_MAX 256

/*
 * A cell as people read it, without padding: "151.0k", "2.10us", "-", "n/a", and "~1.2G" for an
 * estimate. Empty for one that is drawn. Not yet safe to print.
 */
const char *cell_format(char buffer[CELL_TEXT_MAX], const struct column *column, struct cell cell);

/*
 * One translated line on what the snapshot's counters cover on its host; NULL without counters. It
 * holds until this thread's next call, and is not yet safe to print.
 */
const char *counters_coverage(const struct snapshot *snapshot);

/*
 * All that @snapshot has for @scope, summed. The caller releases @hist, which starts empty. @hist
 * and @esr may be NULL. Under CAUSE_NONE, the minimum and the maximum may be unknown.
 */
void scope_sum(const struct snapshot *snapshot, const struct scope *scope, struct stats *stats,
	       struct hist *hist, uint64_t *esr);

#endif
