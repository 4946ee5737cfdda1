// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The live source that reads every event from a private trace instance. */

#include <errno.h>
#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/nls.h"
#include "base/root.h"
#include "host/host.h"
#include "host/proc.h"
#include "source/interrupt_switch.h"
#include "source/tracefs/all_switches.h"
#include "source/tracefs/buffers.h"
#include "source/tracefs/cleaner.h"
#include "source/tracefs/exec_log.h"
#include "source/tracefs/watcher.h"
#include "source/tracing_dir.h"

/* Events in one pass, after which the collector gets to look at its clock and its orders. */
#define PASS_EVENTS 100000
/* While events flow, passes go by the clock: waking the reader would cost the guests. */
#define PASS_PERIOD_NS (20 * NS_PER_MS)
#define BUSY_PERIOD_NS (2 * NS_PER_MS)
#define BUSY_EVENTS    10000

/* While events flow, KVM's module is looked for this often. Loading a module is such an event. */
#define MODULE_PERIOD_NS (200 * NS_PER_MS)
#define EXEC_BUFFER_KB   16

/*
 * The scheduler's events are wanted for vCPU threads only, and KVM's for all. A list of threads
 * holds for a whole instance, hence the second one. A run that follows a command has one for both.
 * The last is for the switches of all tasks.
 */
#define INSTANCES_MAX 3

struct tracefs {
	struct source source;
	struct source_config config;
	struct thread_lookup lookup; /* passes the model's questions on to the configured one */
	char *dir;
	struct decoder *decoder;
	struct decoder *first_decoder; /* it has the names that the model goes by */
	struct read_instance instances[INSTANCES_MAX];
	size_t nr_instances;
	struct instance *kvm_instance, *sched_instance; /* among those */
	struct all_switches all_switches;
	struct instance *exec_instance;
	struct exec_log *execs;     /* or NULL */
	struct thread_log *threads; /* or NULL */
	struct cleaner *cleaner;
	struct watcher *watcher;
	struct rings *rings;
	struct buffers *buffers;
	struct model *model;
	struct interrupt_switch interrupts;
	uint64_t module_check_ns; /* when the next is due */
	bool module_needs_check;
	bool module_is_gone;
	bool module_came_back; /* in this interval */
};

static struct tracefs *tracefs_of(struct source *source)
{
	return container_of(source, struct tracefs, source);
}

/* Tells the host what is known of the thread's process, in case that has ended. Returns its pid. */
static int32_t introduce(const struct tracefs *tracefs, int32_t tid)
{
	struct thread_lookup *host = tracefs->config.lookup;
	struct process_hint hint = { .pid = UNKNOWN_ID };
	char *cmdline = NULL;

	if (tracefs->threads)
		hint.pid = thread_log_find(tracefs->threads, tid, &hint.name);
	if (hint.pid == UNKNOWN_ID || !host->introduce)
		return hint.pid;
	if (tracefs->execs)
		hint.cmdline = cmdline = exec_log_find(tracefs->execs, hint.pid, &hint.length);
	host->introduce(host, &hint);
	free(cmdline);
	return hint.pid;
}

static bool identify(struct thread_lookup *lookup, int32_t tid, int32_t pid, struct owner *owner)
{
	struct tracefs *tracefs = container_of(lookup, struct tracefs, lookup);
	struct thread_lookup *host = tracefs->config.lookup;
	int32_t logged_pid = introduce(tracefs, tid);
	bool is_followed = tracefs->threads && thread_log_is_followed(tracefs->threads, tid);
	/* /proc comes first: after lost events, the log may be of an earlier thread with this id.
	 */
	bool is_known = host->identify(host, tid, pid, owner) ||
			(logged_pid != UNKNOWN_ID && host->identify(host, tid, logged_pid, owner));

	owner->is_followed = is_known && is_followed;
	if (tracefs->watcher && !owner->is_followed)
		watcher_add(tracefs->watcher, tid);
	return is_known;
}

static bool is_alive(struct thread_lookup *lookup, int32_t tid, const struct owner *owner)
{
	struct thread_lookup *host = container_of(lookup, struct tracefs, lookup)->config.lookup;

	return host->is_alive(host, tid, owner);
}

static bool has_many_vms(struct thread_lookup *lookup, int32_t pid)
{
	struct thread_lookup *host = container_of(lookup, struct tracefs, lookup)->config.lookup;

	return host->has_many_vms && host->has_many_vms(host, pid);
}

/* 4 MiB hold 40 ms of the fastest exits. A large host gets less for each CPU. */
static unsigned int buffer_kb(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	return max_u64(1024, min_u64(4096, 128 * 1024 / (cpus > 0 ? cpus : 1)));
}

static struct instance *new_instance(struct tracefs *tracefs, unsigned int kb, struct error *error)
{
	struct instance *instance = instance_create(tracefs->dir, kb, error);

	if (instance)
		cleaner_add(tracefs->cleaner, basename(instance_dir(instance)));
	return instance;
}

/* Adds one whose buffers are read. */
static struct instance *add_instance(struct tracefs *tracefs, enum ring_content content,
				     unsigned int kb, struct error *error)
{
	struct instance *instance = new_instance(tracefs, kb, error);

	if (instance)
		tracefs->instances[tracefs->nr_instances++] =
			(struct read_instance){ instance, content };
	return instance;
}

static int start_logs(struct tracefs *tracefs, struct error *error)
{
	const struct source_config *config = &tracefs->config;

	if (!tracefs->threads)
		return 0;
	for (size_t i = 0; i < config->nr_threads; i++) {
		thread_log_add(tracefs->threads, config->threads[i].tid, config->threads[i].pid);
		thread_log_follow(tracefs->threads, config->threads[i].tid);
	}
	if (thread_log_enable(tracefs->kvm_instance,
			      tracefs->watcher ? tracefs->sched_instance : NULL, error))
		return -1;
	if (!exec_log_is_possible(tracefs->dir))
		return 0;
	tracefs->exec_instance = new_instance(tracefs, EXEC_BUFFER_KB, error);
	tracefs->execs = tracefs->exec_instance
				 ? exec_log_start(tracefs->exec_instance, tracefs->watcher, error)
				 : NULL;
	return tracefs->execs ? 0 : -1;
}

static int watch_threads(struct tracefs *tracefs, struct error *error)
{
	tracefs->sched_instance = add_instance(tracefs, RING_SCHED, buffer_kb() / 2, error);
	if (tracefs->sched_instance)
		tracefs->watcher = watcher_start(tracefs->sched_instance, tracefs->config.threads,
						 tracefs->config.nr_threads, error);
	return tracefs->watcher ? 0 : -1;
}

static int make_instances(struct tracefs *tracefs, struct error *error)
{
	bool has_switches = decoder_kinds(tracefs->decoder) & EVENT_BIT(EVENT_SWITCH);
	int32_t pid = tracefs->config.follow_pid;

	tracefs->kvm_instance = tracefs->sched_instance = add_instance(
		tracefs, pid || !has_switches ? RING_SCHED : RING_KVM, buffer_kb(), error);
	if (!tracefs->kvm_instance || (pid && instance_follow(tracefs->kvm_instance, pid, error)))
		return -1;
	if (!has_switches)
		return 0;
	if (!pid && watch_threads(tracefs, error))
		return -1;
	tracefs->all_switches.instance =
		add_instance(tracefs, RING_ALL_SWITCHES, buffer_kb() / 8, error);
	return tracefs->all_switches.instance ? 0 : -1;
}

static int enable_events(struct tracefs *tracefs, struct error *error)
{
	size_t count;
	const struct binding *bindings = decoder_bindings(tracefs->decoder, &count);
	struct error absent;

	/* These wake an idle reader for a new module or CPU. A kernel may lack either event. */
	instance_enable(tracefs->kvm_instance, "module", "module_load", &absent);
	instance_enable(tracefs->kvm_instance, "cpuhp", "cpuhp_exit", &absent);
	for (size_t i = 0; i < count; i++) {
		const struct tracepoint *tracepoint = bindings[i].tracepoint;
		bool sched = tracepoint->kind >= EVENT_SWITCH;

		if (tracepoint->kind == EVENT_INTERRUPT && tracefs->interrupts.state <= 0)
			continue;
		if (instance_enable(sched ? tracefs->sched_instance : tracefs->kvm_instance,
				    tracepoint->system, tracepoint->name, error))
			return -1;
	}
	return 0;
}

static int switch_interrupts(struct source *source, bool on, struct error *error)
{
	struct tracefs *tracefs = tracefs_of(source);
	size_t count;
	const struct binding *bindings = decoder_bindings(tracefs->decoder, &count);

	for (size_t i = 0; i < count; i++) {
		const struct tracepoint *tracepoint = bindings[i].tracepoint;
		char file[128];

		snprintf(file, sizeof(file), "events/%s/%s/enable", tracepoint->system,
			 tracepoint->name);
		if (tracepoint->kind == EVENT_INTERRUPT &&
		    instance_write(tracefs->kvm_instance, file, on ? "1" : "0", error))
			return -1;
	}
	return on && decoder_kinds(tracefs->decoder) & EVENT_BIT(EVENT_INTERRUPT);
}

/* All that can be done without changing the host. */
static struct tracefs *prepare(const struct source_config *config, struct error *error)
{
	struct tracefs *tracefs = xcalloc(1, sizeof(*tracefs));
	struct tep_handle *tep;

	tracefs->source.ops = &tracefs_source;
	tracefs->config = *config;
	tracefs->lookup = (struct thread_lookup){
		.identify = identify,
		.is_alive = is_alive,
		.has_many_vms = has_many_vms,
	};
	tracefs->dir = tracing_dir_find(error);
	tep = tracefs->dir ? tracing_dir_formats(tracefs->dir, error) : NULL;
	if (tep) {
		tracefs->first_decoder = tracefs->decoder = decoder_new(tep, config->detail, error);
		if (proc_lists_host_pids(host_root()))
			tracefs->threads = thread_log_new(tep, tracefs->dir);
		tracefs->rings =
			rings_new(tep_get_long_size(tep), tracefs->decoder, tracefs->threads);
		tep_free(tep);
	}
	if (tracefs->decoder)
		return tracefs;
	tracefs_source.close(&tracefs->source);
	return NULL;
}

static void replace_decoder(struct tracefs *tracefs, struct decoder *decoder)
{
	if (tracefs->decoder != tracefs->first_decoder)
		decoder_free(tracefs->decoder);
	tracefs->decoder = decoder;
}

static void source_close(struct source *source)
{
	struct tracefs *tracefs = tracefs_of(source);

	/* An open file would keep its instance busy. */
	exec_log_stop(tracefs->execs);
	watcher_stop(tracefs->watcher);
	buffers_free(tracefs->buffers);
	rings_free(tracefs->rings);
	for (size_t i = 0; i < tracefs->nr_instances; i++)
		instance_destroy(tracefs->instances[i].instance);
	instance_destroy(tracefs->exec_instance);
	cleaner_stop(tracefs->cleaner);
	thread_log_free(tracefs->threads);
	model_free(tracefs->model);
	replace_decoder(tracefs, NULL);
	decoder_free(tracefs->first_decoder);
	free(tracefs->dir);
	free(tracefs);
}

static int source_probe(struct error *error)
{
	const struct source_config config = { .detail = DETAIL_COUNTS };
	struct tracefs *tracefs = prepare(&config, error);
	char *path;
	int status = 0;

	if (!tracefs)
		return -1;
	path = xasprintf("%s/instances", tracefs->dir);
	if (eaccess(path, W_OK | X_OK))
		status = instance_refused(tracefs->dir, errno, error);
	free(path);
	source_close(&tracefs->source);
	return status;
}

static struct source *source_open(const struct source_config *config, struct error *error)
{
	struct tracefs *tracefs = prepare(config, error);

	if (!tracefs)
		return NULL;
	tracefs->cleaner = cleaner_start(tracefs->dir, error);
	if (tracefs->cleaner && !make_instances(tracefs, error) && !start_logs(tracefs, error) &&
	    !enable_events(tracefs, error))
		tracefs->buffers = buffers_open(tracefs->instances, tracefs->nr_instances,
						tracefs->rings, error);
	if (!tracefs->buffers) {
		source_close(&tracefs->source);
		return NULL;
	}
	interrupt_switch_start(&tracefs->interrupts, &tracefs->source, config, switch_interrupts);
	return &tracefs->source;
}

static int source_start(struct source *source, uint64_t *start_ns, struct error *error)
{
	struct tracefs *tracefs = tracefs_of(source);
	struct model_config config = {
		.names = decoder_names(tracefs->decoder),
		.lookup = &tracefs->lookup,
		.detail = tracefs->config.detail,
		.kinds = decoder_kinds(tracefs->decoder),
		.slower_than_ns = tracefs->config.slower_than_ns,
		.follows_late = tracefs->watcher,
		.filters_switches = true,
		.follows = tracefs->config.follow_pid != 0,
	};

	for (size_t i = tracefs->nr_instances; i-- > 0;) {
		if (instance_write(tracefs->instances[i].instance, "tracing_on", "1", error))
			return -1;
	}
	*start_ns = config.start_ns = clock_mono_ns();
	tracefs->model = model_new(&config);
	model_set_poll_limit(tracefs->model, host_poll_limit_ns(host_root()));
	all_switches_follow(&tracefs->all_switches, tracefs->model, source->extras);
	return 0;
}

static void tell_of_followed(struct tracefs *tracefs)
{
	size_t count = 0;
	struct followed_thread *done =
		tracefs->watcher ? watcher_take_done(tracefs->watcher, &count) : NULL;

	for (size_t i = 0; i < count; i++)
		model_thread_followed(tracefs->model, done[i].tid, done[i].since_ns);
	free(done);
}

static int64_t read_until(struct tracefs *tracefs, uint64_t until_ns, int64_t budget,
			  struct error *error)
{
	tell_of_followed(tracefs);
	if (buffers_update(tracefs->buffers, error))
		return -1;
	return rings_read(tracefs->rings, tracefs->model, until_ns, budget, error);
}

/* The exit's event goes with its module, and comes back switched off. */
static bool has_lost_module(const struct tracefs *tracefs, const struct tracepoint *exit)
{
	char state[4];

	if (file_read(state, sizeof(state), "%s/events/%s/%s/enable",
		      instance_dir(tracefs->kvm_instance), exit->system, exit->name) < 0)
		return errno == ENOENT || errno == ENODEV;
	return state[0] == '0';
}

/* A module has its folder only once all of its events are there. Their system has its name. */
static bool is_loaded(const struct tracepoint *exit)
{
	char *path = xasprintf("%s/sys/module/%s", host_root(), exit->system);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

/* The events have new ids, and perhaps new fields. A failure is tried again at the next check. */
static bool enable_again(struct tracefs *tracefs)
{
	struct error error;
	struct tep_handle *tep = tracing_dir_formats(tracefs->dir, &error);
	struct decoder *decoder = tep ? decoder_new(tep, tracefs->config.detail, &error) : NULL;

	if (tep)
		tep_free(tep);
	if (!decoder)
		return false;
	replace_decoder(tracefs, decoder);
	rings_set_decoder(tracefs->rings, decoder);
	return !enable_events(tracefs, &error);
}

static void check_module(struct tracefs *tracefs)
{
	size_t count;
	const struct binding *bindings = decoder_bindings(tracefs->decoder, &count);
	bool is_there = false;

	/* The instance of a run that follows a command does not hear of others' modules. */
	tracefs->module_needs_check = tracefs->config.follow_pid;
	tracefs->module_check_ns = clock_mono_ns() + MODULE_PERIOD_NS;
	for (size_t i = 0; i < count; i++) {
		const struct tracepoint *tracepoint = bindings[i].tracepoint;

		if (tracepoint->kind != EVENT_EXIT)
			continue;
		tracefs->module_is_gone |= has_lost_module(tracefs, tracepoint);
		is_there |= tracefs->module_is_gone && is_loaded(tracepoint);
	}
	if (!is_there)
		return;
	if (enable_again(tracefs)) {
		tracefs->module_is_gone = false;
		tracefs->module_came_back = true;
		tracefs->source.reloads++;
	} else {
		tracefs->module_needs_check = true;
	}
	model_lost(tracefs->model, 0, clock_mono_ns());
}

static int source_drain(struct source *source, struct source_wait *wait, struct error *error)
{
	struct tracefs *tracefs = tracefs_of(source);
	int64_t events = read_until(tracefs, clock_mono_ns(), PASS_EVENTS, error);

	interrupt_switch_follow(&tracefs->interrupts);
	all_switches_follow(&tracefs->all_switches, tracefs->model, source->extras);
	tracefs->module_needs_check |= events > 0;
	if (clock_mono_ns() >= tracefs->module_check_ns)
		check_module(tracefs);
	*wait = (struct source_wait){ .fd = -1, .timeout_ns = PASS_PERIOD_NS };
	if (events >= PASS_EVENTS)
		wait->timeout_ns = 0;
	else if (events >= BUSY_EVENTS)
		wait->timeout_ns = BUSY_PERIOD_NS;
	else if (!events && !rings_pending(tracefs->rings))
		*wait = (struct source_wait){ buffers_fd(tracefs->buffers),
					      tracefs->module_needs_check ? MODULE_PERIOD_NS
									  : UNKNOWN };
	return events < 0 ? -1 : 0;
}

static void add_notes(struct tracefs *tracefs, struct snapshot *snapshot)
{
	int errnum = tracefs->watcher ? watcher_failure(tracefs->watcher) : 0;

	if (errnum) {
		char *note =
			xasprintf(_("The scheduling of new vCPU threads is not yet traced: %s."),
				  strerror(errnum));

		snapshot_add_note(snapshot, "sched-untraced", note);
		free(note);
	}
	if (tracefs->module_is_gone)
		snapshot_add_note(
			snapshot, "module-gone",
			_("KVM's module has been unloaded. Counting goes on when it is back."));
	if (tracefs->module_came_back)
		snapshot_add_note(
			snapshot, "module-reloaded",
			_("KVM's module was loaded anew. Any exits of its first moments are lost."));
	tracefs->module_came_back = false;
	if (decoder_warning(tracefs->decoder))
		snapshot_add_note(snapshot, "event-layout", decoder_warning(tracefs->decoder));
}

static int source_cut(struct source *source, bool last, struct snapshot *snapshot,
		      struct error *error)
{
	struct tracefs *tracefs = tracefs_of(source);
	uint64_t edge_ns = clock_mono_ns();

	/* This pass is bounded too: the buffers hold only so much from before the edge. */
	if (read_until(tracefs, edge_ns, INT64_MAX, error) < 0)
		return -1;
	check_module(tracefs);
	model_set_extras(tracefs->model, interrupt_switch_cut(&tracefs->interrupts, snapshot));
	model_cut(tracefs->model, edge_ns, last, snapshot);
	all_switches_cut(&tracefs->all_switches, tracefs->model, source->extras, snapshot);
	model_set_poll_limit(tracefs->model, host_poll_limit_ns(host_root()));
	add_notes(tracefs, snapshot);
	return 0;
}

static uint64_t source_thread_exits(struct source *source, int32_t tid)
{
	return model_thread_exits(tracefs_of(source)->model, tid);
}

const struct source_ops tracefs_source = {
	.name = "tracefs",
	.probe = source_probe,
	.open = source_open,
	.start = source_start,
	.drain = source_drain,
	.cut = source_cut,
	.thread_exits = source_thread_exits,
	.close = source_close,
};
