// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "ui/state.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/nls.h"
#include "ui/trend.h"
#include "view/findings.h"

/* Longer than any page; drawing finds the true end. */
#define SCROLL_MAX 10000

struct screen *screen_new(const struct ui_config *config, struct error *error)
{
	struct screen *screen = xcalloc(1, sizeof(*screen));
	const struct query *query = &config->query;

	screen->config = config;
	screen->error = error;
	screen->trends = trends_new();
	screen->level = screen->levels;
	screen->level->view = query_view(query);
	screen->level->scope = query->scope;
	screen->first_columns = query->columns;
	screen->uses_mouse = true;
	screen->totals = query->totals;
	screen->skip_zero = query->skip_zero;
	if (query->match)
		snprintf(screen->level->match, MATCH_MAX, "%s", query->match);
	if (query->sort)
		snprintf(screen->sort[query_view(query) - views], SORT_MAX, "%s", query->sort);
	if (config->events && *config->events)
		counting_choose(&screen->counting, config->events);
	else if (screen_is_replay(screen))
		screen->counting.sides = COUNT_ALL_SIDES;
	if (!screen_is_replay(screen))
		screen->interval_ns = config->interval_ns;
	return screen;
}

static void drop_table(struct screen *screen)
{
	if (screen->snapshot) {
		table_free(screen->table);
		snapshot_unref(screen->snapshot);
	}
	free(screen->findings.items);
	screen->findings = (struct findings){ 0 };
	screen->table = NULL;
	screen->snapshot = NULL;
}

void screen_free(struct screen *screen)
{
	drop_table(screen);
	timeline_release(&screen->timeline);
	trends_free(screen->trends);
	for (size_t i = 0; i < VIEWS_MAX; i++)
		free(screen->columns[i]);
	while (screen->nr_complaints)
		free(screen->complaints[--screen->nr_complaints]);
	free(screen->complaints);
	free(screen->menu.entries);
	free(screen->targets);
	free(screen);
}

void screen_say(struct screen *screen, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(screen->message, sizeof(screen->message), format, arguments);
	va_end(arguments);
	screen->message_ns = clock_mono_ns();
}

void screen_add_target(struct screen *screen, const struct pen *pen, int from,
		       enum target_kind kind, size_t value)
{
	struct area area = { pen->area.top + pen->row, pen->area.left + from, 1,
			     pen->column - from };

	if (pen->row >= 0 && pen->row < pen->area.height)
		*ARRAY_APPEND(screen->targets, screen->nr_targets) =
			(struct target){ area, kind, value };
}

static bool wants_counters(const struct screen *screen)
{
	for (size_t i = 0; screen->snapshot && i < screen->snapshot->nr_counter_keys; i++) {
		if (counting_shows(&screen->counting, screen->snapshot->counter_keys[i]))
			return true;
	}
	return false;
}

static struct query query_for(const struct screen *screen, const struct view *view,
			      const struct scope *scope)
{
	const struct query *first = &screen->config->query;

	return (struct query){
		.view = view,
		.scope = *scope,
		.columns = view == query_view(first) ? screen->first_columns : NULL,
		.usual = screen->columns[view - views],
		.sort = *screen->sort[view - views] ? screen->sort[view - views] : NULL,
		.skip_zero = screen->skip_zero,
		.skip_other_threads = !wants_counters(screen),
		.slower_than_ns = first->slower_than_ns,
		.totals = screen->totals,
		.baseline = first->baseline,
		.totals_so_far = screen_is_replay(screen) ? NULL : screen->timeline.total.sum,
		.labels = first->labels,
	};
}

struct query screen_query(const struct screen *screen)
{
	const struct level *level = screen->level;
	struct query query = query_for(screen, level->view, &level->scope);

	query.match = *level->match ? level->match : NULL;
	query.top = screen->config->query.top;
	return query;
}

struct table *screen_table(const struct screen *screen, const struct view *view,
			   const struct scope *scope)
{
	struct query query = query_for(screen, view, scope);

	return table_new(screen->snapshot, &query);
}

bool screen_shows_column(const struct screen *screen, const struct column *column)
{
	return !column->key || counting_shows(&screen->counting, column->key);
}

static size_t nr_rows(const struct screen *screen)
{
	return screen->table ? table_nr_rows(screen->table) : 0;
}

/* While its row is absent, the selection keeps its place on screen and waits for it. */
static void find_selection(struct screen *screen)
{
	struct level *level = screen->level;
	size_t count = nr_rows(screen);

	if (level->view->opens_at_end && !level->most_rows)
		level->row = count;
	level->most_rows = max_u64(level->most_rows, count);
	if (level->row >= count)
		level->row = count ? count - 1 : 0;
	for (size_t row = 0; level->follows && row < count; row++) {
		struct scope scope;

		table_row_scope(screen->table, row, &scope);
		if (scope_equal(&scope, &level->followed)) {
			level->row = row;
			break;
		}
	}
}

static void announce_view(struct screen *screen)
{
	struct ui_controls *controls = screen->config->controls;

	if (controls && controls->set_view && screen->collected != screen->level->view)
		controls->set_view(controls, screen->level->view);
	screen->collected = screen->level->view;
}

void screen_push(struct screen *screen, struct snapshot *snapshot)
{
	/* Totals that a table still holds would have to be copied. */
	if (!screen->timeline.paused)
		drop_table(screen);
	timeline_push(&screen->timeline, snapshot);
}

void screen_rebuild(struct screen *screen)
{
	struct snapshot *snapshot;
	struct query query;

	announce_view(screen);
	drop_table(screen);
	if (screen->failed || (screen->totals && timeline_sum(&screen->timeline, screen->error))) {
		screen->failed = true;
		return;
	}
	snapshot = timeline_shown(&screen->timeline, screen->totals);
	if (!snapshot)
		return;
	screen->snapshot = snapshot_ref(snapshot);
	query = screen_query(screen);
	screen->table = table_new(snapshot, &query);
	if (screen->level == screen->levels && (query.view->has & ROW_THREADS))
		screen->findings = findings_of(snapshot, &query);
	find_selection(screen);
}

bool screen_selection(const struct screen *screen, struct scope *scope)
{
	if (screen->level->in_full || !nr_rows(screen))
		return false;
	table_row_scope(screen->table, screen->level->row, scope);
	return true;
}

void screen_select(struct screen *screen, const struct scope *scope)
{
	screen->level->follows = true;
	screen->level->followed = *scope;
	find_selection(screen);
}

static void follow_selection(struct screen *screen)
{
	struct level *level = screen->level;

	level->follows = screen_selection(screen, &level->followed);
}

static long moved(long from, long by, long last)
{
	if (by < -from)
		return 0;
	return by > last - from ? last : from + by;
}

void screen_move(struct screen *screen, long rows)
{
	struct level *level = screen->level;

	if (screen->in_help) {
		screen->help_scroll = moved(screen->help_scroll, rows, SCROLL_MAX);
	} else if (screen->menu.kind) {
		screen->menu.row = moved(screen->menu.row, rows, screen->menu.count - 1);
	} else if (level->in_full) {
		level->scroll = moved(level->scroll, rows, SCROLL_MAX);
	} else if (nr_rows(screen)) {
		level->row = moved(level->row, rows, nr_rows(screen) - 1);
		follow_selection(screen);
	}
}

/* Goes on to the first view that has more to tell of @level's scope, else to its page. */
static void choose_view(const struct screen *screen, struct level *level)
{
	const struct scope *scope = &level->scope;

	for (level->view = screen->level->view; level->view->opens;) {
		level->view = view_find(level->view->opens);
		if (!*scope->reason || *scope->device || (level->view->has & ROW_THREADS))
			return;
		if (!*scope->cause && (level->view->has & ROW_CAUSE)) {
			struct table *table = screen_table(screen, level->view, scope);

			level->in_full = !table_names_any(table);
			table_free(table);
			return;
		}
	}
	level->in_full = true;
}

void screen_open(struct screen *screen)
{
	const struct finding *finding;
	struct level next = { 0 };
	const struct vm *vm;

	if (!screen_selection(screen, &next.scope))
		return;
	follow_selection(screen);
	if (next.scope.has_vcpu && next.scope.tid == SCOPE_OTHER_THREADS) {
		screen_say(screen, _("These threads run no vCPU, so they make no exits."));
		return;
	}
	finding = table_row_finding(screen->table, screen->level->row);
	if (finding) {
		next.scope = finding_scope(finding);
		next.view = view_find(finding->view);
	} else {
		choose_view(screen, &next);
	}
	if (next.in_full && !*next.scope.reason)
		return;
	vm = snapshot_find_vm(screen->snapshot, next.scope.pid, next.scope.started,
			      next.scope.number);
	if (next.scope.has_vm && vm && vm_shown_name(vm))
		snprintf(next.vm_name, sizeof(next.vm_name), "%s", vm_shown_name(vm));
	/* Changing views can lead down for ever; the way back then skips a step. */
	if (screen->level < &screen->levels[LEVELS_MAX - 1])
		screen->level++;
	*screen->level = next;
	screen_rebuild(screen);
}

bool screen_back(struct screen *screen)
{
	if (screen->level == screen->levels)
		return false;
	screen->level--;
	screen_rebuild(screen);
	return true;
}

void screen_set_view(struct screen *screen, const struct view *view)
{
	struct level *level = screen->level, next = { .view = view, .scope = level->scope };

	if (view == level->view && !level->in_full)
		return;
	/* No other view narrows by it. */
	*next.scope.device = '\0';
	memcpy(next.vm_name, level->vm_name, sizeof(next.vm_name));
	*level = next;
	screen_rebuild(screen);
}

static void set_sort(struct screen *screen, const struct column *column, bool ascending)
{
	snprintf(screen->sort[screen->level->view - views], SORT_MAX, "%c%s", ascending ? '-' : '+',
		 column->id);
	screen_rebuild(screen);
}

/* Its place among the table's columns, or -1. */
static long sort_index(const struct table *table, bool *ascending)
{
	const struct column *sorted = table_sort_column(table, ascending);

	for (size_t i = 0; i < table_nr_columns(table); i++)
		if (strcmp(table_column(table, i)->id, sorted->id) == 0)
			return i;
	return -1;
}

void screen_sort(struct screen *screen, int step)
{
	const struct table *table = screen->table;
	bool ascending;

	if (!table || screen->level->in_full)
		return;
	if (step == 0) {
		const struct column *sorted = table_sort_column(table, &ascending);

		set_sort(screen, sorted, !ascending);
		return;
	}
	for (long i = sort_index(table, &ascending) + step;
	     i >= 0 && i < (long)table_nr_columns(table); i += step) {
		const struct column *column = table_column(table, i);

		/* A trend has no order, and a bar that of the number beside it. */
		if (column->type != CELL_TREND && column->type != CELL_BAR &&
		    screen_shows_column(screen, column)) {
			set_sort(screen, column, column->ascending);
			return;
		}
	}
}

void screen_sort_by(struct screen *screen, size_t index)
{
	const struct column *column = table_column(screen->table, index);
	bool ascending;

	if (column == table_sort_column(screen->table, &ascending))
		set_sort(screen, column, !ascending);
	else if (column->type != CELL_TREND)
		set_sort(screen, column, column->ascending);
}

void screen_set_columns(struct screen *screen, char *columns)
{
	const struct view *view = screen->level->view;

	free(screen->columns[view - views]);
	screen->columns[view - views] = columns;
	if (view == query_view(&screen->config->query))
		screen->first_columns = NULL;
	screen_rebuild(screen);
}

void screen_adopt_columns(struct screen *screen)
{
	char *list = NULL;

	if (!screen->table || !screen_query(screen).columns)
		return;
	for (size_t i = 0; i < table_nr_columns(screen->table); i++) {
		const struct column *column = table_column(screen->table, i);

		columns_append(&list, column->id, column->priority);
	}
	screen_set_columns(screen, list);
}

void screen_set_totals(struct screen *screen, bool totals)
{
	bool ascending, chosen = screen->table && *screen->sort[screen->level->view - views];
	long before = chosen ? sort_index(screen->table, &ascending) : -1;

	screen->totals = totals;
	if (totals && !screen_is_replay(screen))
		screen->timeline.position = timeline_last(&screen->timeline);
	screen_rebuild(screen);
	/* Where a count has taken the place of a rate, it takes over the sorting too. */
	if (before >= 0 && screen->table && before < (long)table_nr_columns(screen->table) &&
	    sort_index(screen->table, &ascending) < 0)
		set_sort(screen, table_column(screen->table, before), ascending);
}

void screen_set_interval(struct screen *screen, uint64_t ns)
{
	struct ui_controls *controls = screen->config->controls;

	screen->interval_ns = ns;
	if (!screen_is_replay(screen) && controls)
		controls->set_interval(controls, ns);
}

void screen_go(struct screen *screen, size_t index)
{
	struct timeline *timeline = &screen->timeline;

	if (timeline_go(timeline, index, screen->error))
		screen->failed = true;
	/* A live run has one total, which cannot be taken apart again. */
	if (screen->totals && !screen_is_replay(screen) &&
	    timeline->position != timeline_last(timeline)) {
		screen_say(screen,
			   _("Totals exist only for the latest interval, so these are rates."));
		screen_set_totals(screen, false);
	} else {
		screen_rebuild(screen);
	}
}

void screen_go_last(struct screen *screen)
{
	struct timeline *timeline = &screen->timeline;
	size_t from = timeline->position, index = timeline_last(timeline);

	for (; screen_is_replay(screen) && index > from; index--) {
		if (timeline_go(timeline, index, screen->error)) {
			screen->failed = true;
			return;
		}
		if (timeline_shown(timeline, false)->nr_vms)
			break;
	}
	screen_go(screen, index > from ? index : SIZE_MAX);
}
