/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_TESTS_BPF_HOST_H
#define KVMTOP_TESTS_BPF_HOST_H

/*
 * A synthetic host with a random scheduler. Each of its events goes both to the BPF programs and to
 * the model of events. The file that includes this defines the three functions of its architecture.
 */

#include <stdio.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "bpf_kernel.h"
#include "events/model.h"
#include "source/bpf/program_plan.h"
#include "source/bpf/slot_reader.h"
#include "unit.h"

#define HOST_CPUS  3
#define HOST_VCPUS 5
#define HOST_TASKS (HOST_VCPUS + 3)

#define TASK_UNINTERRUPTIBLE 0x02
#define TASK_DEAD            0x10

#define POLL_LIMIT_NS 200000

/* What a vCPU's thread does next: an event, or with none a sleep in the state args[0]. */
struct step {
	const char *event;
	int (*program)(const uint64_t *args); /* or NULL, if BPF does without the event */
	/* The raw tracepoint's. For an exit, and without a program, the values of the fields. */
	uint64_t args[EVENT_VALUES];
	bool at_once; /* no time passes before it, since BPF knew as much at the exit */
};

/* As much of struct kvm_vcpu as the programs read. */
struct kernel_vcpu {
	uint64_t id, kvm, esr, x0, far, hpfar, vmcb, may_nest;
	uint64_t code, info1, info2, rip, rax, rcx;
};

struct host_thread {
	struct task_struct task;
	int32_t pid;
	bool is_vcpu, is_running;
	struct kernel_vcpu vcpu;
	struct step steps[16];
	size_t nr_steps, next_step;
	uint64_t halted_ns;
};

static struct {
	uint64_t seed;
	enum detail detail;
	bool variant;      /* the architecture's other way to learn of exits */
	bool has_flood;    /* most exits are MMIO, each at an address of its own */
	uint64_t hot_mmio; /* if not 0, the address of every second one of those */
	uint64_t next_mmio, hot_exits;
	struct exit_names names;
	struct model *model;
	struct slot_reader *reader;
	struct host_thread threads[HOST_TASKS], idle, *running[HOST_CPUS], *current;
} host;

static const struct arch *set_up_arch(void);
/* From an exit on, up to the next entry. */
static void plan_exit(struct host_thread *thread);
static void plan_mmio(struct host_thread *thread, uint64_t address);

#define MEMBER(name) ((struct field){ offsetof(struct kernel_vcpu, name), sizeof(uint64_t) })

#define PLAN(thread, ...)             ((thread)->steps[(thread)->nr_steps++] = (struct step){ __VA_ARGS__ })
#define PLAN_EVENT(thread, name, ...) PLAN(thread, #name, kvmtop_##name, .args = { __VA_ARGS__ })

static uint64_t pick(uint64_t count)
{
	return random_below(&host.seed, count);
}

static void plan_sleep(struct host_thread *thread, uint32_t state)
{
	PLAN(thread, .args = { state });
}

static void plan_halt(struct host_thread *thread)
{
	bool sleeps = pick(2);

	if (sleeps)
		plan_sleep(thread, TASK_INTERRUPTIBLE);
	if (pick(2))
		PLAN_EVENT(thread, kvm_halt_poll_ns, 1, thread->vcpu.id, 0, pick(POLL_LIMIT_NS));
	PLAN_EVENT(thread, kvm_vcpu_wakeup, 0, sleeps);
}

static void plan_return(struct host_thread *thread, int32_t status)
{
	PLAN_EVENT(thread, kvm_userspace_exit, status < 0 ? 0 : status, status < 0 ? status : 0);
	if (!pick(3))
		plan_sleep(thread, TASK_INTERRUPTIBLE);
}

static void plan_round(struct host_thread *thread)
{
	bool is_first = !thread->nr_steps;

	thread->nr_steps = thread->next_step = 0;
	if (is_first && host.names.arch == arch_find("arm64"))
		PLAN(thread, "kvm_get_timer_map", .args = { thread->vcpu.id, 0 });
	PLAN(thread, "kvm_entry", kvmtop_kvm_entry, .args = { thread->vcpu.id });
	if (!host.has_flood) {
		plan_exit(thread);
	} else if (host.hot_mmio && pick(2)) {
		plan_mmio(thread, host.hot_mmio);
		host.hot_exits++;
	} else {
		plan_mmio(thread, host.next_mmio += 8);
	}
}

static const struct tracepoint *find_tracepoint(const char *name)
{
	const struct arch *arch = host.names.arch;

	for (size_t i = 0; i < arch->nr_tracepoints + nr_common_tracepoints; i++) {
		const struct tracepoint *tracepoint =
			i < arch->nr_tracepoints ? &arch->tracepoints[i]
						 : &common_tracepoints[i - arch->nr_tracepoints];

		if (!strcmp(tracepoint->name, name))
			return tracepoint;
	}
	require(!"there is such a tracepoint");
}

/* The current thread emits an event. @values is NULL if they are among the arguments. */
static void emit(const char *name, int (*program)(const uint64_t *args), const uint64_t *args,
		 const uint64_t *values)
{
	const struct tracepoint *tracepoint = find_tracepoint(name);
	const struct host_thread *thread = host.current;
	struct event event = { .time_ns = kernel.now_ns,
			       .cpu = kernel.cpu,
			       .tid = thread->task.pid,
			       .tracepoint = tracepoint,
			       .pid = thread->pid,
			       .vcpu_id = UNKNOWN_ID,
			       .kind = tracepoint->kind };

	if (tracepoint->detail > host.detail)
		return;
	if (program)
		program(args);
	for (int i = 0; i < EVENT_VALUES; i++)
		event.value[i] = !tracepoint->fields[i].name ? UNKNOWN
				 : values                    ? values[i]
				 : tracepoint->prototype     ? args[tracepoint->fields[i].argument]
							     : args[i];
	if (!tracepoint->decode || tracepoint->decode(&event))
		model_event(host.model, &event);
}

static void go_to_cpu(int32_t cpu)
{
	host.current = host.running[cpu];
	kernel.cpu = cpu;
	kernel.pid_tgid = (uint64_t)host.current->pid << 32 | host.current->task.pid;
	kernel.notifier = (uintptr_t)&host.current->vcpu;
}

/* NULL if the one that it picks cannot run on the current CPU. */
static struct host_thread *pick_runnable(void)
{
	struct host_thread *thread = &host.threads[pick(HOST_TASKS)];

	return !thread->task.state && !thread->is_running && thread->task.cpu == kernel.cpu ? thread
											    : NULL;
}

/* Without a @next, a thread that stays runnable is throttled. */
static void switch_to(struct host_thread *next, uint32_t state)
{
	struct host_thread *prev = host.current;
	uint64_t values[EVENT_VALUES] = { prev->task.pid, state };

	next = next ? next : &host.idle;
	if (next == prev)
		return;
	prev->task.state = state;
	values[SWITCH_NEXT] = next->task.pid;
	memcpy(&values[SWITCH_PREV_NAME], prev->task.comm, sizeof(prev->task.comm));
	memcpy(&values[SWITCH_NEXT_NAME], next->task.comm, sizeof(next->task.comm));
	emit("sched_switch", kvmtop_sched_switch,
	     (uint64_t[]){ 0, (uintptr_t)&prev->task, (uintptr_t)&next->task }, values);
	prev->is_running = false;
	next->is_running = true;
	host.running[kernel.cpu] = next;
}

static void move_or_wake(struct host_thread *thread)
{
	uint64_t cpu = pick(2) ? pick(HOST_CPUS) : (uint64_t)thread->task.cpu;
	const uint64_t args[] = { (uintptr_t)&thread->task, cpu };
	const uint64_t values[] = { thread->task.pid,
				    thread->is_running ? (uint64_t)thread->task.cpu : cpu };

	if (thread->task.state == TASK_DEAD)
		return;
	if (!thread->is_running && cpu != (uint64_t)thread->task.cpu) {
		emit("sched_migrate_task", kvmtop_sched_migrate_task, args, values);
		thread->task.cpu = cpu;
	}
	if (thread->task.state || thread->is_running)
		emit("sched_wakeup", kvmtop_sched_wakeup, args, values);
	thread->task.state = 0;
}

static void end_thread(struct host_thread *thread)
{
	kvmtop_sched_process_exit((uint64_t[]){ (uintptr_t)&thread->task });
	switch_to(NULL, TASK_DEAD);
	model_thread_ended(host.model, thread->task.pid);
}

static void take_step(struct host_thread *thread)
{
	struct step *step;
	bool has_values;

	if (thread->next_step == thread->nr_steps)
		plan_round(thread);
	step = &thread->steps[thread->next_step++];
	if (!step->event) {
		switch_to(pick_runnable(), step->args[0]);
		return;
	}
	has_values = !step->program || step->program == kvmtop_kvm_entry ||
		     !strcmp(step->event, "kvm_exit");
	if (step->program == kvmtop_kvm_vcpu_wakeup)
		step->args[0] = kernel.now_ns - thread->halted_ns;
	else if (has_values)
		thread->halted_ns = kernel.now_ns + 1;
	emit(step->event, step->program, step->args, has_values ? step->args : NULL);
	/* No event tells the process of a thread that is not yet known for a vCPU. */
	if (has_values && step->program && find_tracepoint(step->event)->detail <= host.detail)
		thread->task.tgid = thread->pid;
	/* Without durations, no event tells when a thread has ended. */
	if (step->program == kvmtop_kvm_userspace_exit && host.detail >= DETAIL_TIMES && !pick(200))
		end_thread(thread);
	else if (thread->next_step < thread->nr_steps && thread->steps[thread->next_step].at_once)
		take_step(thread);
}

/* Mostly microseconds, but also more than a row of the programs can hold. */
static void pass_time(void)
{
	kernel.now_ns += 1 + pick(UINT64_C(1) << (pick(3000) ? pick(20) : 33));
}

static void host_run(unsigned int steps)
{
	while (steps--) {
		uint64_t choice = pick(20);
		struct host_thread *next;

		pass_time();
		go_to_cpu(pick(HOST_CPUS));
		if (choice < 3) {
			move_or_wake(&host.threads[pick(HOST_TASKS)]);
		} else if (choice > 4 && host.current->is_vcpu) {
			take_step(host.current);
		} else {
			next = pick_runnable();
			if (next || !pick(10))
				switch_to(next, 0);
		}
	}
}

static void host_read_ring(void)
{
	for (size_t at = 0; at < kernel.ring_words; at += 1 + kernel.ring[at])
		slot_reader_receive(host.reader, (const void *)&kernel.ring[at + 1]);
	kernel.ring_words = 0;
	control.woken = false;
}

enum {
	BY_BPF,
	BY_EVENTS
};

/* Ends the interval. As on a real host, the programs go on for @steps before it is read. */
static void host_cut(struct snapshot *snapshots[2], unsigned int extras, bool last,
		     unsigned int steps)
{
	pass_time();
	for (int i = 0; i < 2; i++) {
		snapshots[i] = snapshot_new();
		snapshots[i]->host.mode = MODE_VHE;
	}
	model_set_extras(host.model, extras);
	model_cut(host.model, kernel.now_ns, last, snapshots[BY_EVENTS]);
	slot_reader_turn(host.reader, kernel.now_ns);
	host_run(steps);
	require(slot_reader_is_settled(host.reader));
	host_read_ring();
	slot_reader_cut(host.reader, extras, last, snapshots[BY_BPF]);
	snapshots[BY_BPF]->lost = control.lost + control.skipped;
	for (int i = 0; i < 2; i++)
		snapshot_finish(snapshots[i]);
}

static void *zeroed_lines(size_t size)
{
	void *memory = aligned_alloc(64, size);

	require(memory);
	return memset(memory, 0, size);
}

static void start_kernel(uint32_t ring_bytes, bool has_blocks)
{
	struct slot_memory *memory = &kernel.memory;

	memset(&control, 0, sizeof(control));
	settings = (struct settings){ .slower_than_ns = NS_PER_MS,
				      .level = host.detail,
				      .ring_bytes = ring_bytes,
				      .vcpu_id = MEMBER(id),
				      .kvm = MEMBER(kvm) };
	settings_fill_buckets(&settings);
	kernel.now_ns = NS_PER_SEC;
	kernel.ring_words = 0;
	*memory =
		(struct slot_memory){ .control = &control,
				      .slots = zeroed_lines((HOST_VCPUS + 1) * sizeof(struct slot)),
				      .nr_slots = HOST_VCPUS + 1,
				      .cpus = xcalloc(HOST_CPUS, sizeof(*memory->cpus)),
				      .nr_cpus = HOST_CPUS };
	if (has_blocks)
		memory->chunks[0].blocks = zeroed_lines(memory->nr_slots * sizeof(struct block));
	for (uint32_t number = 1; number < memory->nr_slots; number++) {
		control.free_slots[number - 1] = number;
		for (size_t i = 0; has_blocks && i < 2 * (size_t)(KEY_ROWS + REASON_ROWS); i++)
			row_reset(&slot_memory_counts(memory, number, i % 2)->rows[i / 2]);
	}
}

static void host_start(uint64_t seed, enum detail detail, uint32_t ring_bytes, bool has_blocks)
{
	struct model_config config = { .names = &host.names, .detail = detail };

	memset(&host, 0, sizeof(host));
	host.seed = seed * GOLDEN;
	host.variant = seed % 2;
	host.detail = detail;
	start_kernel(ring_bytes, has_blocks);
	host.names.arch = set_up_arch();
	for (int i = 0; i < HOST_TASKS; i++) {
		struct host_thread *thread = &host.threads[i];

		thread->task.pid = thread->task.tgid = 101 + i;
		thread->task.cpu = i % HOST_CPUS;
		snprintf(thread->task.comm, sizeof(thread->task.comm), "some-thread-%c", '0' + i);
		thread->is_vcpu = i < HOST_VCPUS;
		thread->pid = thread->is_vcpu ? 10 + i % 2 : thread->task.pid;
		thread->vcpu = (struct kernel_vcpu){ .id = i / 2, .kvm = thread->pid };
	}
	for (int cpu = 0; cpu < HOST_CPUS; cpu++)
		host.running[cpu] = &host.idle;

	config.kinds = detail == DETAIL_COUNTS  ? EVENT_BIT(EVENT_EXIT)
		       : detail == DETAIL_TIMES ? EVENT_BIT(EVENT_INTERRUPT) - 1
						: ~0u;
	config.slower_than_ns = settings.slower_than_ns;
	config.start_ns = kernel.now_ns;
	host.model = model_new(&config);
	model_set_poll_limit(host.model, POLL_LIMIT_NS);
	host.reader =
		slot_reader_new(&(struct source_config){ .detail = detail,
							 .slower_than_ns = config.slower_than_ns },
				&host.names, &kernel.memory, kernel.now_ns, POLL_LIMIT_NS);
}

static void host_stop(void)
{
	model_free(host.model);
	slot_reader_free(host.reader);
	free(kernel.memory.chunks[0].blocks);
	free(kernel.memory.slots);
	free(kernel.memory.cpus);
}

#endif
