// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: screen VMS INTERVALS LOG_EVERY [keys]
 *
 * Runs the real screen on an 80x24 pty of its own, fed by a synthetic host, and prints what that
 * costs as lines of "NAME VALUE". Every LOG_EVERY-th interval is written as JSON to /dev/null too.
 * With "keys" it goes on to a pause, and to keys under a flood.
 */
#include "config.h"

#include <err.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"
#include "output/output.h"
#include "tests/bench/synthetic.h"
#include "ui/ui.h"

#define PAUSED_INTERVALS 5
#define KEY_ROUNDS       5

struct bench {
	struct synthetic *host;
	struct output *log;
	struct ui_config ui;
	struct ui_controls controls;
	pthread_t screen;
	_Atomic pid_t screen_tid;
	atomic_bool flooding;
	int terminal; /* the pty's master */
	uint64_t terminal_bytes;
	FILE *report;
};

static void ignore_interval(struct ui_controls *controls, uint64_t interval_ns)
{
	(void)controls;
	(void)interval_ns;
}

static void ignore_events(struct ui_controls *controls, const char *events)
{
	(void)controls;
	(void)events;
}

static void *run_screen(void *argument)
{
	struct bench *bench = argument;
	struct error error = { 0 };

	bench->screen_tid = gettid();
	if (ui_run(&bench->ui, &error) < 0)
		errx(1, "%s", error.cause);
	return NULL;
}

static uint64_t cpu_ns(pthread_t thread)
{
	struct timespec now;
	clockid_t clock;

	if (pthread_getcpuclockid(thread, &clock) || clock_gettime(clock, &now))
		errx(1, "a thread has ended early");
	return now.tv_sec * NS_PER_SEC + now.tv_nsec;
}

static bool screen_sleeps(const struct bench *bench)
{
	char stat[512];

	return file_read(stat, sizeof(stat), "/proc/self/task/%d/stat", bench->screen_tid) > 0 &&
	       strstr(stat, ") S ");
}

/* Reads the terminal until the screen has slept through a look at all that could wake it. */
static void settle(struct bench *bench)
{
	for (;;) {
		struct pollfd input[] = {
			{ .fd = bench->terminal, .events = POLLIN },
			{ .fd = STDIN_FILENO, .events = POLLIN },
			{ .fd = snapshot_queue_fd(bench->ui.queue), .events = POLLIN },
		};
		uint64_t before = cpu_ns(bench->screen);
		char bytes[4096];
		ssize_t length;

		if (screen_sleeps(bench) && poll(input, ARRAY_SIZE(input), 0) == 0 &&
		    screen_sleeps(bench) && cpu_ns(bench->screen) == before)
			return;
		while ((length = read(bench->terminal, bytes, sizeof(bytes))) > 0)
			bench->terminal_bytes += length;
		usleep(250);
	}
}

static void press(struct bench *bench, char key)
{
	if (write(bench->terminal, &key, 1) != 1)
		err(1, "write");
	settle(bench);
}

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static void report_spread(struct bench *bench, const char *name, double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	fprintf(bench->report, "%s-median %.1f\n%s-max %.1f\n", name, values[count / 2], name,
		values[count - 1]);
}

static void report_memory(struct bench *bench, const char *name, const char *field)
{
	char status[4096];
	const char *line = NULL;

	if (file_read(status, sizeof(status), "/proc/self/status") > 0)
		line = strstr(status, field);
	if (!line)
		errx(1, "/proc/self/status has no %s", field);
	fprintf(bench->report, "%s %.1f\n", name, strtod(line + strlen(field), NULL) / 1024);
}

static struct snapshot *next_interval(struct bench *bench)
{
	synthetic_run(bench->host);
	return synthetic_cut(bench->host);
}

static void measure_refreshes(struct bench *bench, size_t intervals, size_t log_every)
{
	double *refresh_ms = xcalloc(intervals, sizeof(double));
	double *bytes = xcalloc(intervals, sizeof(double));
	double *log_ms = xcalloc(intervals, sizeof(double));
	struct error error = { 0 };
	size_t logged = 0;

	for (size_t i = 0; i < intervals; i++) {
		struct snapshot *snapshot = next_interval(bench);
		uint64_t before = cpu_ns(bench->screen);

		bench->terminal_bytes = 0;
		snapshot_queue_post(bench->ui.queue, snapshot);
		settle(bench);
		refresh_ms[i] = (double)(cpu_ns(bench->screen) - before) / NS_PER_MS;
		bytes[i] = bench->terminal_bytes;
		if (i % log_every == 0) {
			before = cpu_ns(pthread_self());
			if (output_write(bench->log, snapshot, &error))
				errx(1, "%s", error.cause);
			log_ms[logged++] = (double)(cpu_ns(pthread_self()) - before) / NS_PER_MS;
		}
		snapshot_unref(snapshot);
		if (i == intervals / 5)
			report_memory(bench, "resident-mb-early", "VmRSS:");
	}
	report_memory(bench, "resident-mb-late", "VmRSS:");
	report_memory(bench, "resident-mb-peak", "VmHWM:");
	report_spread(bench, "refresh-ms", refresh_ms, intervals);
	/* The first refresh paints the whole table. */
	report_spread(bench, "refresh-bytes", bytes + 1, intervals - 1);
	report_spread(bench, "log-ms", log_ms, logged);
	free(refresh_ms);
	free(bytes);
	free(log_ms);
}

static void measure_pause(struct bench *bench)
{
	press(bench, ' ');
	bench->terminal_bytes = 0;
	for (int i = 0; i < PAUSED_INTERVALS; i++) {
		struct snapshot *snapshot = next_interval(bench);

		snapshot_queue_post(bench->ui.queue, snapshot);
		snapshot_unref(snapshot);
		settle(bench);
	}
	fprintf(bench->report, "paused-bytes %.0f\n", (double)bench->terminal_bytes);
	press(bench, ' ');
}

/* As a collector does that never catches up: events without a break, and a cut each second. */
static void *flood(void *argument)
{
	struct bench *bench = argument;

	while (bench->flooding) {
		uint64_t edge_ns = clock_mono_ns() + NS_PER_SEC;
		struct snapshot *snapshot;

		while (clock_mono_ns() < edge_ns)
			synthetic_run(bench->host);
		snapshot = synthetic_cut(bench->host);
		snapshot_queue_post(bench->ui.queue, snapshot);
		snapshot_unref(snapshot);
	}
	return NULL;
}

static void measure_keys(struct bench *bench)
{
	/* Each view, a sort, a move, and down to a vCPU's reasons and up again. */
	static const char keys[] = "2>R<3451j\n\n\177\177k";
	double wall_ms[KEY_ROUNDS * (sizeof(keys) - 1)], cpu_ms[ARRAY_SIZE(wall_ms)];
	pthread_t collector;

	bench->flooding = true;
	if (pthread_create(&collector, NULL, flood, bench))
		errx(1, "cannot start a thread");
	for (size_t i = 0; i < ARRAY_SIZE(wall_ms); i++) {
		uint64_t began_ns = clock_mono_ns(), before = cpu_ns(bench->screen);

		press(bench, keys[i % (sizeof(keys) - 1)]);
		wall_ms[i] = (double)(clock_mono_ns() - began_ns) / NS_PER_MS;
		cpu_ms[i] = (double)(cpu_ns(bench->screen) - before) / NS_PER_MS;
		usleep(70000);
	}
	bench->flooding = false;
	pthread_join(collector, NULL);
	settle(bench);
	report_spread(bench, "key-wall-ms", wall_ms, ARRAY_SIZE(wall_ms));
	report_spread(bench, "key-cpu-ms", cpu_ms, ARRAY_SIZE(cpu_ms));
}

/* Makes a new pty the standard input and output, and returns its master. */
static int open_terminal(void)
{
	struct winsize size = { .ws_row = 24, .ws_col = 80 };
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK), slave;

	if (master < 0 || grantpt(master) || unlockpt(master))
		err(1, "cannot make a pty");
	slave = open(ptsname(master), O_RDWR | O_NOCTTY);
	if (slave < 0 || ioctl(slave, TIOCSWINSZ, &size) || dup2(slave, STDIN_FILENO) < 0 ||
	    dup2(slave, STDOUT_FILENO) < 0)
		err(1, "cannot open the pty");
	close(slave);
	setenv("TERM", "xterm-256color", 1);
	unsetenv("LINES");
	unsetenv("COLUMNS");
	unsetenv("NO_COLOR");
	return master;
}

static void start_screen(struct bench *bench)
{
	static const struct host_info host = { .name = "synthetic", .source = "synthetic" };
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGTSTP);
	sigaddset(&signals, SIGCONT);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);

	bench->terminal = open_terminal();
	bench->controls = (struct ui_controls){ .set_interval = ignore_interval,
						.set_events = ignore_events };
	bench->ui = (struct ui_config){
		.interval_ns = NS_PER_SEC,
		.quit_fd = eventfd(0, 0),
		.queue = snapshot_queue_new(),
		.controls = &bench->controls,
		.host = &host,
	};
	if (!bench->ui.queue || pthread_create(&bench->screen, NULL, run_screen, bench))
		errx(1, "cannot start the screen");
	settle(bench);
}

int main(int argc, char **argv)
{
	struct output_config log = { .format = FORMAT_JSON, .path = "/dev/null" };
	uint64_t nr_vms, intervals, log_every;
	static struct bench bench;
	struct error error = { 0 };

	if (argc < 4 || argc > 5 || !units_parse_u64(argv[1], 100000, &nr_vms) ||
	    !units_parse_u64(argv[2], 100000, &intervals) ||
	    !units_parse_u64(argv[3], 100000, &log_every) || intervals < 2 || !log_every)
		errx(2, "usage: screen VMS INTERVALS LOG_EVERY [keys]");
	setlocale(LC_CTYPE, "C.UTF-8");
	bench.report = fdopen(dup(STDOUT_FILENO), "w");
	bench.log = output_open(&log, &error);
	if (!bench.report || !bench.log)
		errx(1, "cannot open the output: %s", error.cause);
	setlinebuf(bench.report);
	bench.host = synthetic_new(nr_vms);
	start_screen(&bench);

	measure_refreshes(&bench, intervals, log_every);
	if (argc == 5) {
		measure_pause(&bench);
		measure_keys(&bench);
	}

	snapshot_queue_close(bench.ui.queue);
	pthread_join(bench.screen, NULL);
	snapshot_queue_free(bench.ui.queue);
	synthetic_free(bench.host);
	return output_close(bench.log, &error) || fclose(bench.report);
}
