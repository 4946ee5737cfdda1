// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "base/units.h"
#include "run/writer.h"
#include "run/run.h"
#include "run/supervisor.h"
#include "ui/ui.h"

/* A read that is over sooner shows no progress, and one that is not shows it this often. */
#define PROGRESS_NS (500 * NS_PER_MS)

struct replay {
	const struct options *options;
	struct supervisor supervisor;
	bool is_baseline;
	bool supervised;
	bool shows_progress;
	bool progress_on_line;
	uint64_t progress_ns; /* when it is next due */
};

static bool must_stop(const struct replay *replay)
{
	struct pollfd quit = { .fd = replay->supervisor.quit_fd, .events = POLLIN };

	return replay->supervised && poll(&quit, 1, 0) > 0;
}

static bool show_progress(void *context, uint64_t done, uint64_t total)
{
	struct replay *replay = context;
	uint64_t now_ns = clock_mono_ns();

	if (replay->shows_progress && total && total != UNKNOWN && now_ns >= replay->progress_ns) {
		fputc('\r', stderr);
		fprintf(stderr, _("reading: %3.0f%%"), 100.0 * done / total);
		replay->progress_on_line = true;
		replay->progress_ns = now_ns + PROGRESS_NS;
	}
	return !must_stop(replay);
}

static void clear_progress(struct replay *replay)
{
	if (replay->progress_on_line)
		fprintf(stderr, "\r%30s\r", "");
	replay->progress_on_line = false;
}

static struct recording_config reading(struct replay *replay)
{
	const struct options *options = replay->options;
	const struct excerpt *excerpt =
		replay->is_baseline ? &options->compared : &options->replayed;

	replay->shows_progress = isatty(STDERR_FILENO);
	replay->progress_ns = clock_mono_ns() + PROGRESS_NS;
	return (struct recording_config){
		.interval_ns = options->interval_ns,
		.detail = options->detail,
		.slower_than_ns = options->slower_than_ns,
		.since = excerpt->since,
		.until = excerpt->until,
		.run = excerpt->run,
		.extras = options->batch ? query_view(&options->query)->extras : EXTRA_LAST_EXITS,
		.progress = show_progress,
		.context = replay,
		.more_paths = options->more_replays,
		.nr_more_paths =
			replay->is_baseline && options->baseline ? 0 : options->nr_more_replays,
	};
}

/* @path is NULL for the demo. */
static struct recording *open_recording(const char *path, const struct recording_config *config,
					struct error *error)
{
	return path ? recording_open(path, config, error) : recording_open_demo(config, error);
}

struct snapshot *load_baseline(const struct options *options, struct error *error)
{
	struct replay replay = { .options = options, .is_baseline = true };
	struct recording_config config = reading(&replay);
	struct recording *recording = open_recording(
		options->baseline ? options->baseline : options->replay, &config, error);
	struct snapshot *total = recording ? recording_total(recording, error) : NULL, *baseline;
	struct filter filter = options->filter;
	bool has_guest = false;

	clear_progress(&replay);
	if (recording)
		recording_close(recording);
	if (!total)
		return NULL;
	/*
	 * Pids differ from run to run, and names may: then those options choose on one side only.
	 */
	snapshot_for_each_vm(vm, total)
		has_guest |= filter_wants_name(&filter, vm->name, &vm->aliases);
	filter.nr_pids = 0;
	filter.guest = has_guest ? filter.guest : NULL;
	baseline = filter_apply(&filter, total);
	snapshot_unref(total);
	for (size_t i = 0; i < baseline->nr_notes; i++)
		warning_print(_("In the baseline: %s"), baseline->notes[i]);
	return baseline;
}

/* A sum of a part must not pass for that of the whole. */
static int finish_early(const struct replay *replay, struct writer *writer, uint64_t read_ns,
			struct error *error)
{
	char length[UNITS_MAX], *note;
	int status;

	note = xasprintf(_("Stopped by a signal after the first %s of the recording."),
			 units_duration(length, read_ns));
	writer_warn(writer, note);
	free(note);
	status = writer_finish(writer, error);
	if (status || !replay->options->summary)
		return status;
	return error_set(error, _("the summary leaves out the rest of the recording"));
}

static int report_intervals(struct replay *replay, struct recording *recording,
			    struct writer *writer, struct error *error)
{
	const struct options *options = replay->options;
	uint64_t read_ns = 0;

	for (uint64_t count = 0; !options->iterations || count < options->iterations; count++) {
		struct snapshot *snapshot, *filtered;
		int status = must_stop(replay) ? -1 : recording_next(recording, &snapshot, error);

		if (status <= 0)
			clear_progress(replay);
		if (status < 0 && !must_stop(replay))
			return -1;
		if (status < 0 && replay->supervisor.signalled)
			return finish_early(replay, writer, read_ns, error);
		if (status <= 0)
			break;
		read_ns += snapshot->interval_ns;
		if (!options_use_stdout(options) || options->summary)
			show_progress(replay, count, recording_known_length(recording));
		filtered = filter_apply(&options->filter, snapshot);
		if ((options_use_stdout(options) && !options->summary) || filtered->nr_notes)
			clear_progress(replay);
		status = writer_add(writer, filtered, error);
		snapshot_unref(filtered);
		snapshot_unref(snapshot);
		if (status)
			return status;
	}
	clear_progress(replay);
	return writer_finish(writer, error);
}

struct batch {
	struct replay *replay;
	struct recording *recording;
	struct writer *writer;
};

static int batch_task(void *context, struct error *error)
{
	const struct batch *batch = context;

	return report_intervals(batch->replay, batch->recording, batch->writer, error);
}

static int replay_batch(struct replay *replay, struct error *error)
{
	const struct options *options = replay->options;
	const struct recording_config config = reading(replay);
	struct batch batch = { .replay = replay };
	struct error closing;
	int status = -1;

	/* Until the file is open, which for a pipe can take for ever, a signal simply kills. */
	batch.recording = open_recording(options->replay, &config, error);
	clear_progress(replay);
	if (!batch.recording)
		return -1;
	batch.writer = writer_open(options, error);
	replay->supervisor.writer = batch.writer;
	replay->supervisor.watches_stdout = options_use_stdout(options);
	if (batch.writer && !supervisor_init(&replay->supervisor, false, error)) {
		replay->supervised = true;
		supervisor_start(&replay->supervisor, batch_task, &batch, false);
		status = supervisor_wait(&replay->supervisor, error);
	}
	recording_close(batch.recording);
	return writer_close(batch.writer, status ? &closing : error) || status ? -1 : 0;
}

static int screen_task(void *context, struct error *error)
{
	struct replay *replay = context;
	const struct options *options = replay->options;
	struct ui_config config = {
		.query = options->query,
		.interval_ns = options_interval_ns(options),
		.iterations = options->iterations,
		.quit_fd = replay->supervisor.quit_fd,
		.replay_path = options->replay,
		.replay = reading(replay),
		.filter = &options->filter,
	};

	config.replay.progress = NULL;
	return ui_run(&config, error);
}

static int replay_screen(struct replay *replay, struct error *error)
{
	replay->supervisor.watches_stdout = true;
	if (ui_check_terminal(error) || supervisor_init(&replay->supervisor, true, error))
		return -1;
	supervisor_start(&replay->supervisor, screen_task, replay, false);
	return supervisor_wait(&replay->supervisor, error);
}

int run_replay(const struct options *options)
{
	struct replay replay = { .options = options };
	struct error error;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (!(options->batch ? replay_batch(&replay, &error) : replay_screen(&replay, &error)))
		return EXIT_SUCCESS;
	error_print(&error);
	return EXIT_FAILURE;
}
