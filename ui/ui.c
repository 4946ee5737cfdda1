// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The screen's loop. It sleeps until a key, a signal, a snapshot or a replay's next interval. */

#include "ui/ui.h"

#include <curses.h>
#include <errno.h>
#include <limits.h>

#include "base/clock.h"
#include "base/nls.h"
#include "ui/draw.h"
#include "ui/keys.h"
#include "ui/settings.h"
#include "ui/terminal.h"
#include "ui/trend.h"

/* A read shows its progress once it has taken this long, and then this often. */
#define PROGRESS_NS (100 * NS_PER_MS)
#define MESSAGE_NS  (3 * NS_PER_SEC)
/* A replay keeps its own pace, within these bounds. */
#define PACE_MIN_NS (50 * NS_PER_MS)
#define PACE_MAX_NS NS_PER_SEC
/* Snapshots taken in one go, before the keys get their turn. */
#define TAKE_MAX          16
#define ROOM_FOR_COUNTERS 160

enum {
	FD_QUIT = TERMINAL_FDS,
	FD_QUEUE,
	FD_COUNT
};

struct session {
	struct terminal *terminal;
	struct screen *screen;
	struct recording_config replay;
	bool stale;           /* the screen needs drawing */
	bool ended;           /* from outside, or during a read: whatever failed then is no error */
	uint64_t progress_ns; /* when the read began, or last showed its progress */
	uint64_t played_ns;   /* when the replay last moved or was last paused */
};

/* Returns whether a snapshot waits. */
static bool wait_for_news(struct session *session, int timeout_ms, bool to_draw)
{
	const struct ui_config *config = session->screen->config;
	struct pollfd fds[FD_COUNT] = {
		[FD_QUIT] = { .fd = config->quit_fd, .events = POLLIN },
		[FD_QUEUE] = { .fd = config->queue ? snapshot_queue_fd(config->queue) : -1,
			       .events = POLLIN },
	};
	enum terminal_news news;

	terminal_prepare_poll(session->terminal, fds, to_draw);
	if (terminal_poll(fds, FD_COUNT, timeout_ms) < 0) {
		if (errno != EINTR)
			session->screen->failed =
				error_errno(session->screen->error, errno, "poll");
		return false;
	}
	news = terminal_serve(session->terminal, fds);
	session->stale |= news == TERMINAL_REDRAW;
	session->ended |= news == TERMINAL_GONE || fds[FD_QUIT].revents;
	return fds[FD_QUEUE].revents;
}

static bool on_progress(void *context, uint64_t done, uint64_t total)
{
	struct session *session = context;
	uint64_t now_ns = clock_mono_ns();

	if (now_ns - session->progress_ns >= PROGRESS_NS) {
		session->progress_ns = now_ns;
		wait_for_news(session, 0, false);
		session->ended |= terminal_has_key(session->terminal, 'q') ||
				  terminal_has_key(session->terminal, KEY_F(10));
		if (!session->ended && terminal_is_writable(session->terminal))
			draw_progress(session->screen, done, total);
	}
	return !session->ended;
}

static void open_replay(struct session *session)
{
	struct screen *screen = session->screen;
	const struct ui_config *config = screen->config;
	struct recording *recording;

	session->replay = config->replay;
	session->replay.progress = on_progress;
	session->replay.context = session;
	session->progress_ns = clock_mono_ns();
	if (config->replay_path)
		recording = recording_open(config->replay_path, &session->replay, screen->error);
	else
		recording = recording_open_demo(&session->replay, screen->error);
	screen->failed =
		!recording || timeline_replay(&screen->timeline, recording, &session->replay,
					      config->filter, config->iterations, screen->error);
	/* The demo's first sight is of exits and time, for which counters would leave no room. */
	if (!config->replay_path && !config->events && !config->query.columns &&
	    COLS < ROOM_FOR_COUNTERS)
		screen->counting.sides = 0;
	/* Whoever names a time wants to see that time. */
	if (config->replay.since.kind && !config->iterations)
		timeline_pause(&screen->timeline, true);
	screen_rebuild(screen);
	session->played_ns = clock_mono_ns();
}

/* The time until the replay's next interval is due; -1 for never. */
static int replay_timeout_ms(const struct session *session)
{
	const struct screen *screen = session->screen;
	uint64_t pace_ns = screen->interval_ns, passed_ns = clock_mono_ns() - session->played_ns;

	if (!screen_is_replay(screen) || screen->timeline.paused)
		return -1;
	if (!pace_ns) {
		pace_ns = timeline_shown(&screen->timeline, false)->interval_ns;
		pace_ns = min_u64(max_u64(pace_ns, PACE_MIN_NS), PACE_MAX_NS);
	}
	return passed_ns < pace_ns ? (pace_ns - passed_ns + NS_PER_MS - 1) / NS_PER_MS : 0;
}

static void expire_message(struct screen *screen)
{
	if (clock_mono_ns() - screen->message_ns >= MESSAGE_NS)
		screen->message[0] = '\0';
}

static void play(struct session *session)
{
	struct screen *screen = session->screen;
	struct timeline *timeline = &screen->timeline;

	expire_message(screen);
	if (timeline->position < timeline_last(timeline))
		screen_go(screen, timeline->position + 1);
	else if (screen->config->iterations)
		screen->quit = true;
	else if (!screen->config->replay_path)
		screen_go(screen, 0); /* the demo goes round */
	else
		timeline_pause(timeline, true);
	session->played_ns = clock_mono_ns();
	session->stale = true;
}

static void take_snapshots(struct session *session)
{
	struct screen *screen = session->screen;
	struct snapshot_queue *queue = screen->config->queue;
	struct snapshot *snapshot;
	int taken = 0;

	for (; taken < TAKE_MAX && (snapshot = snapshot_queue_take(queue)); taken++) {
		screen_push(screen, snapshot);
		snapshot_unref(snapshot);
	}
	if (taken && !screen->timeline.paused) {
		expire_message(screen);
		screen_rebuild(screen);
		session->stale = true;
	}
	if (!taken && snapshot_queue_finished(queue))
		screen->quit = true;
}

static bool is_over(const struct session *session)
{
	return session->ended || session->screen->quit || session->screen->failed;
}

static void draw_if_stale(struct session *session)
{
	if (session->stale && terminal_is_writable(session->terminal)) {
		draw_screen(session->screen);
		session->stale = trends_end_frame(session->screen->trends);
	}
}

static void take_keys(struct session *session)
{
	int key;

	while (!is_over(session) && (key = terminal_key(session->terminal)) != NO_KEY) {
		if (session->screen->timeline.paused)
			session->played_ns = clock_mono_ns();
		/* These act on what is drawn, so it must be up to date. */
		if (session->stale && (session->screen->menu.kind || (key & MOUSE_KEY))) {
			if (!terminal_is_writable(session->terminal) && (key & MOUSE_KEY))
				continue;
			draw_if_stale(session);
		}
		keys_handle(session->screen, key);
		session->stale = true;
	}
}

static void run(struct session *session)
{
	/* Keys may have been typed while a recording was opened. */
	for (take_keys(session); !is_over(session); take_keys(session)) {
		bool has_mail;

		draw_if_stale(session);
		has_mail = wait_for_news(session, replay_timeout_ms(session), session->stale);
		session->progress_ns = clock_mono_ns();
		take_keys(session);
		if (is_over(session))
			break;
		if (has_mail)
			take_snapshots(session);
		else if (replay_timeout_ms(session) == 0)
			play(session);
	}
}

int ui_check_terminal(struct error *error)
{
	return terminal_check(error);
}

int ui_run(const struct ui_config *config, struct error *error)
{
	struct session session = { .terminal = terminal_open(error), .stale = true };
	int status;

	if (!session.terminal)
		return -1;
	paint_init();
	session.screen = screen_new(config, error);
	settings_load(session.screen);
	terminal_use_mouse(session.screen->uses_mouse);
	if (screen_is_replay(session.screen))
		open_replay(&session);
	run(&session);
	status = session.screen->failed && !session.ended ? -1 : 0;
	terminal_close(session.terminal);
	screen_free(session.screen);
	return status;
}
