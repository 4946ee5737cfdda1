/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_UI_STATE_H
#define KVMTOP_UI_STATE_H

/* What the screen shows, and the ways in which that changes. Nothing here draws or reads keys. */

#include <stdio.h>

#include "model/finding.h"
#include "ui/counting.h"
#include "ui/paint.h"
#include "ui/timeline.h"
#include "ui/ui_config.h"
#include "view/choice.h"

#define LEVELS_MAX 12
#define SORT_MAX   128
#define MATCH_MAX  128

/* One step of the way down from everything to one cause. */
struct level {
	const struct view *view;
	bool in_full; /* the page of one reason or cause, in place of the table */
	struct scope scope;
	char vm_name[128]; /* outlives the VM */
	char match[MATCH_MAX];

	size_t row;   /* the selected one */
	bool follows; /* false until the user chooses a row: the selection stays at the top */
	struct scope followed;

	size_t top;       /* the first row on screen */
	size_t most_rows; /* that the table has had, so that the panes under it keep still */
	struct scope previewed;
	size_t most_pane_rows[PREVIEWS_MAX]; /* likewise, while that row is previewed */
	bool has_had_finding;
	int scroll; /* of the page */
};

struct screen;

/* A line of input at the foot of the screen. */
struct prompt {
	const char *label; /* translated; NULL while no prompt is open */
	char text[EVENTS_MAX];
	bool untouched; /* typing replaces the text that it offered */
	bool instant;   /* apply() follows every key, and gets "" if the prompt is cancelled */
	void (*apply)(struct screen *screen, const char *text);
};

/* A list to choose from, in place of the table or under it. */
struct menu {
	enum {
		MENU_NONE,
		MENU_VIEWS,
		MENU_COLUMNS
	} kind;
	struct menu_entry {
		char id[COLUMN_ID_MAX];
		bool chosen;
		unsigned int priority;
	} * entries;
	size_t count, row, top;
};

/* Something on screen that can be clicked. */
struct target {
	struct area area;
	enum target_kind {
		TARGET_KEY,
		TARGET_TITLE,
		TARGET_ROW,
		TARGET_ENTRY,
		TARGET_STRIP
	} kind;
	size_t value; /* the key, or the index of the column, the row or the menu's entry */
};

struct screen {
	const struct ui_config *config;
	struct timeline timeline;
	struct trends *trends;
	uint64_t interval_ns; /* of a live run; for a replay, the pace if the user has set one */

	struct level levels[LEVELS_MAX];
	struct level *level; /* the deepest */
	char sort[VIEWS_MAX][SORT_MAX];
	char *columns[VIEWS_MAX];  /* the user's choice, spelled like a view's own; or NULL */
	const char *first_columns; /* of --columns, until the user changes them */
	bool uses_mouse;
	uint64_t saved_interval_ns; /* or 0 */
	char **complaints;          /* about the saved settings */
	size_t nr_complaints;
	bool totals;
	bool skip_zero;
	struct counting counting;

	/* These two are NULL while there is nothing to show. */
	struct snapshot *snapshot;
	struct table *table;
	struct findings findings;     /* of that snapshot, while the first screen is up */
	const struct view *collected; /* the view that a live run last heard of */

	bool has_jumped;    /* to a spike, a finding or a loss */
	size_t zoomed_from; /* the recording's interval at which zooming began */

	bool in_help;
	int help_scroll;
	struct menu menu;
	bool after_colon;
	struct prompt prompt;
	char message[512]; /* stands in the last line for a while */
	uint64_t message_ns;
	int page_rows;          /* how far PgDn moves; drawing sets it */
	struct target *targets; /* likewise */
	size_t nr_targets;

	bool quit;
	bool failed; /* the error says why */
	struct error *error;
};

struct screen *screen_new(const struct ui_config *config, struct error *error);
void screen_free(struct screen *screen);

static inline bool screen_is_replay(const struct screen *screen)
{
	return !screen->config->queue;
}

/* Adds a live run's next interval. Unless the screen is paused, screen_rebuild() must follow. */
void screen_push(struct screen *screen, struct snapshot *snapshot);
/* Makes the table anew, after a change to anything that it depends on. */
void screen_rebuild(struct screen *screen);
/* What the main table answers. */
struct query screen_query(const struct screen *screen);
/* Another table of the snapshot on show, for the caller to free. */
struct table *screen_table(const struct screen *screen, const struct view *view,
			   const struct scope *scope);
bool screen_shows_column(const struct screen *screen, const struct column *column);

/* False if there is no row. */
bool screen_selection(const struct screen *screen, struct scope *scope);
/* Selects the row of @scope, and follows it. */
void screen_select(struct screen *screen, const struct scope *scope);
/* Moves the selection, or scrolls the page, as far as it goes. */
void screen_move(struct screen *screen, long rows);

void screen_open(struct screen *screen);
/* False at the top. */
bool screen_back(struct screen *screen);
void screen_set_view(struct screen *screen, const struct view *view);

/* Sorts by the column to the left (-1) or the right (1); 0 reverses the order. */
void screen_sort(struct screen *screen, int step);
/* Sorts by the table's column @index, or reverses the order if it does so already. */
void screen_sort_by(struct screen *screen, size_t index);
/* Takes over @columns, which is NULL for the view's own choice. */
void screen_set_columns(struct screen *screen, char *columns);
/* Where --columns shapes the table, makes that the user's choice for this view. */
void screen_adopt_columns(struct screen *screen);
void screen_set_totals(struct screen *screen, bool totals);
void screen_set_interval(struct screen *screen, uint64_t ns);
/* Shows interval @index, or the nearest to it. */
void screen_go(struct screen *screen, size_t index);
/* Shows the last interval that has a VM; from there on, the very last. */
void screen_go_last(struct screen *screen);

/* Makes what @pen has drawn since column @from a target. */
void screen_add_target(struct screen *screen, const struct pen *pen, int from,
		       enum target_kind kind, size_t value);

void screen_say(struct screen *screen, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
