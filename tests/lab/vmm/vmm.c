// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A VMM whose guest makes a known number of chosen exits: the lab's oracle.
 * tests/lab/README describes its options, workloads and output.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "vmm.h"

#define MAX_VCPUS    256
#define FOREVER      UINT64_MAX
#define SIG_GO       SIGUSR1
#define SIG_KICK     SIGUSR2
#define SIG_FINISHED SIGURG

struct workload {
	const char *name;
	const char *entry;
	uint64_t rounds; /* by default, times the vCPU's place in the list */
	uint64_t delay_us;
};

static const struct workload workloads[] = {
	{ "rounds", guest_rounds, 300, 1000 },     { "hypercall", guest_hypercall, FOREVER, 0 },
	{ "spin", guest_spin, FOREVER, 0 },        { "halt", guest_halt, FOREVER, 0 },
	{ "held", guest_held, FOREVER, 50000 },    { "tick", guest_held, FOREVER, 333333 },
	{ "addresses", guest_addresses, 1000, 0 },
};

/* An option with one item for each vCPU; the last item stands for all that follow. */
struct list {
	char *item[MAX_VCPUS];
	int count;
};

struct vcpu {
	int id, fd, cpu;
	uint64_t rounds, delay_us;
	const char *name;
	struct kvm_run *run;
	pthread_t thread;
	pid_t tid;
	sem_t ready, go;
};

static struct {
	struct list ids, rounds, workloads, delays, cpus, names;
	char *worker;
	uint64_t seconds, late;
	bool wait, linger, relay, one_thread;
} opt;

/* How a vCPU is handed to the thread of --one-thread, and back. */
static struct {
	sem_t turn, request, reply;
	struct vcpu *vcpu;
} shared;

static struct vcpu vcpus[MAX_VCPUS];
static int kvm, vm, created, started;
static atomic_int finished;
static atomic_bool stopping;

int named_ioctl(int fd, unsigned long request, unsigned long arg, const char *name)
{
	int ret = ioctl(fd, request, arg);

	if (ret < 0)
		err(1, "%s", name);
	return ret;
}

void set_one_reg(int vcpu, uint64_t id, uint64_t value)
{
	struct kvm_one_reg reg = { .id = id, .addr = (uintptr_t)&value };

	must_ioctl(vcpu, KVM_SET_ONE_REG, &reg);
}

uint64_t get_one_reg(int vcpu, uint64_t id)
{
	uint64_t value = 0;
	struct kvm_one_reg reg = { .id = id, .addr = (uintptr_t)&value };

	must_ioctl(vcpu, KVM_GET_ONE_REG, &reg);
	return value;
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *must_map(size_t size, int flags, int fd)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static pthread_t start_thread(void *(*function)(void *), void *arg)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, arg);
	if (errno)
		err(1, "pthread_create");
	return thread;
}

static uint64_t number(const char *text)
{
	uint64_t value;
	char *end;

	if (!strcmp(text, "forever"))
		return FOREVER;
	value = strtoull(text, &end, 10);
	if (end == text || *end)
		errx(2, "not a number: %s", text);
	return value;
}

static void split(struct list *list, const char *text)
{
	char *rest = strdup(text);

	for (list->count = 0; rest; list->count++) {
		if (list->count == MAX_VCPUS)
			errx(2, "more than %d vCPUs", MAX_VCPUS);
		list->item[list->count] = strsep(&rest, ",");
	}
}

static const char *item(const struct list *list, int index)
{
	if (!list->count)
		return NULL;
	return list->item[index < list->count ? index : list->count - 1];
}

static uint64_t item_number(const struct list *list, int index, uint64_t fallback)
{
	const char *text = item(list, index);

	return text && *text ? number(text) : fallback;
}

static const struct workload *find_workload(const char *name)
{
	for (size_t i = 0; i < sizeof(workloads) / sizeof(*workloads); i++)
		if (!name || !strcmp(name, workloads[i].name))
			return &workloads[i];
	errx(2, "no such workload: %s", name);
}

static enum exit_kind handle_exit(struct kvm_run *run)
{
	if (run->exit_reason != KVM_EXIT_MMIO)
		return arch_handle_exit(run);
	if (run->mmio.phys_addr == MMIO_DONE)
		return EXIT_DONE;
	return run->mmio.phys_addr == MMIO_SLOW ? EXIT_SLOW : EXIT_QUICK;
}

/* One KVM_RUN. Returns the vCPU if there is an exit to handle, and NULL after a signal. */
static void *enter(void *arg)
{
	struct vcpu *vcpu = arg;

	if (ioctl(vcpu->fd, KVM_RUN, 0) == 0)
		return vcpu;
	if (errno != EINTR && errno != EAGAIN)
		err(1, "KVM_RUN");
	return NULL;
}

static void take(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

static void *shared_thread(void *arg)
{
	printf("shared tid %d\n", gettid());
	for (;;) {
		take(&shared.request);
		shared.vcpu = enter(shared.vcpu);
		sem_post(&shared.reply);
	}
	return arg;
}

static bool enter_somewhere(struct vcpu *vcpu)
{
	void *result = NULL;

	if (opt.relay) {
		pthread_join(start_thread(enter, vcpu), &result);
	} else if (opt.one_thread) {
		take(&shared.turn);
		shared.vcpu = vcpu;
		sem_post(&shared.request);
		take(&shared.reply);
		result = shared.vcpu;
		sem_post(&shared.turn);
	} else {
		result = enter(vcpu);
	}
	return result;
}

static void run_guest(struct vcpu *vcpu)
{
	const struct timespec delay = {
		.tv_sec = (time_t)(vcpu->delay_us / 1000000),
		.tv_nsec = (long)(vcpu->delay_us % 1000000 * 1000),
	};

	while (!stopping) {
		if (!enter_somewhere(vcpu))
			continue;
		switch (handle_exit(vcpu->run)) {
		case EXIT_UNEXPECTED:
			errx(1, "vCPU %d: unexpected exit %u", vcpu->id, vcpu->run->exit_reason);
		case EXIT_SLOW:
			if (vcpu->delay_us)
				nanosleep(&delay, NULL);
			break;
		case EXIT_QUICK:
			break;
		case EXIT_DONE:
			return;
		}
	}
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot run on CPU %d", cpu);
}

static void *idle_thread(void *name)
{
	if (name)
		prctl(PR_SET_NAME, name);
	for (;;)
		pause();
	return NULL;
}

static void *vcpu_thread(void *arg)
{
	struct vcpu *vcpu = arg;
	uint64_t start, elapsed;

	if (vcpu->name)
		prctl(PR_SET_NAME, vcpu->name);
	if (vcpu->cpu >= 0)
		pin(vcpu->cpu);
	vcpu->tid = gettid();
	sem_post(&vcpu->ready);
	take(&vcpu->go);

	start = now_ns();
	run_guest(vcpu);
	elapsed = now_ns() - start;
	printf("done %d rounds %" PRIu64 " ns %" PRIu64 "\n", vcpu->id,
	       vcpu->rounds - arch_rounds_left(vcpu->fd), elapsed);

	finished++;
	kill(getpid(), SIG_FINISHED);
	return opt.linger ? idle_thread(NULL) : NULL;
}

static void create_vm(void)
{
	char *ram = must_map(RAM_SIZE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
	struct kvm_userspace_memory_region region = {
		.memory_size = RAM_SIZE,
		.userspace_addr = (uintptr_t)ram,
	};

	kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	if (kvm < 0)
		err(1, "/dev/kvm");
	vm = arch_create_vm(kvm, ram);
	memcpy(ram + CODE_BASE, guest_start, (uintptr_t)guest_end - (uintptr_t)guest_start);
	must_ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region);
}

static void create_vcpu(int index)
{
	const struct workload *workload = find_workload(item(&opt.workloads, index));
	uint64_t rounds = workload->rounds == FOREVER ? FOREVER : workload->rounds * (index + 1);
	uint64_t pc = CODE_BASE + (uintptr_t)workload->entry - (uintptr_t)guest_start;
	struct vcpu *vcpu = &vcpus[index];

	vcpu->id = (int)number(opt.ids.item[index]);
	vcpu->rounds = item_number(&opt.rounds, index, rounds);
	vcpu->delay_us = item_number(&opt.delays, index, workload->delay_us);
	vcpu->cpu = (int)item_number(&opt.cpus, index, -1);
	vcpu->name = item(&opt.names, index);
	if (!vcpu->rounds)
		errx(2, "a vCPU runs at least one round");

	vcpu->fd = must_ioctl(vm, KVM_CREATE_VCPU, vcpu->id);
	vcpu->run = must_map(must_ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), MAP_SHARED, vcpu->fd);
	arch_setup_vcpu(kvm, vm, vcpu->fd, pc, vcpu->rounds);

	sem_init(&vcpu->ready, 0, 0);
	sem_init(&vcpu->go, 0, 0);
	vcpu->thread = start_thread(vcpu_thread, vcpu);
	take(&vcpu->ready);
	if (vcpu->rounds == FOREVER)
		printf("vcpu %d tid %d rounds forever\n", vcpu->id, vcpu->tid);
	else
		printf("vcpu %d tid %d rounds %" PRIu64 "\n", vcpu->id, vcpu->tid, vcpu->rounds);
}

static void start_vcpus(void)
{
	if (!started)
		alarm(opt.seconds);
	while (started < created)
		sem_post(&vcpus[started++].go);
}

static void stop_vcpus(void)
{
	stopping = true;
	start_vcpus();
	for (int i = 0; i < created; i++) {
		vcpus[i].run->immediate_exit = 1;
		pthread_kill(vcpus[i].thread, SIG_KICK);
	}
}

/* The first go starts waiting vCPUs; each one after that adds a late vCPU. */
static void go(void)
{
	if (started == created && created < opt.ids.count && !stopping)
		create_vcpu(created++);
	start_vcpus();
}

static void kicked(int signal)
{
	(void)signal;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "vcpus", required_argument, NULL, 'v' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "workload", required_argument, NULL, 'w' },
		{ "delay", required_argument, NULL, 'd' },
		{ "pin", required_argument, NULL, 'p' },
		{ "thread-names", required_argument, NULL, 't' },
		{ "worker", required_argument, NULL, 'W' },
		{ "comm", required_argument, NULL, 'c' },
		{ "seconds", required_argument, NULL, 's' },
		{ "late", required_argument, NULL, 'l' },
		{ "wait", no_argument, NULL, 'g' },
		{ "linger", no_argument, NULL, 'L' },
		{ "relay", no_argument, NULL, 'R' },
		{ "one-thread", no_argument, NULL, 'O' },
		{ "name", required_argument, NULL, 'n' },
		{ 0 },
	};
	int option;

	split(&opt.ids, arch_default_ids);
	while ((option = getopt_long_only(argc, argv, "+", options, NULL)) != -1) {
		switch (option) {
		case 'v':
			split(&opt.ids, optarg);
			if (!strcmp(optarg, "none"))
				opt.ids.count = 0;
			break;
		case 'r':
			split(&opt.rounds, optarg);
			break;
		case 'w':
			split(&opt.workloads, optarg);
			break;
		case 'd':
			split(&opt.delays, optarg);
			break;
		case 'p':
			split(&opt.cpus, optarg);
			break;
		case 't':
			split(&opt.names, optarg);
			break;
		case 'W':
			opt.worker = optarg;
			break;
		case 'c':
			prctl(PR_SET_NAME, optarg);
			break;
		case 's':
			opt.seconds = number(optarg);
			break;
		case 'l':
			opt.late = number(optarg);
			break;
		case 'g':
			opt.wait = true;
			break;
		case 'L':
			opt.linger = true;
			break;
		case 'R':
			opt.relay = true;
			break;
		case 'O':
			opt.one_thread = true;
			break;
		case 'n':
			break;
		default:
			errx(2, "tests/lab/README lists the options");
		}
	}
	if (opt.late > (uint64_t)opt.ids.count)
		errx(2, "more late vCPUs than vCPUs");
}

int main(int argc, char **argv)
{
	const struct sigaction kick = { .sa_handler = kicked };
	bool announced = false;
	sigset_t signals;

	parse_options(argc, argv);
	setvbuf(stdout, NULL, _IOLBF, 0);
	sigaction(SIG_KICK, &kick, NULL);
	sigemptyset(&signals);
	sigaddset(&signals, SIG_GO);
	sigaddset(&signals, SIG_FINISHED);
	sigaddset(&signals, SIGALRM);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	create_vm();
	printf("pid %d\n", getpid());
	if (opt.one_thread) {
		sem_init(&shared.turn, 0, 1);
		sem_init(&shared.request, 0, 0);
		sem_init(&shared.reply, 0, 0);
		start_thread(shared_thread, NULL);
	}
	if (opt.worker)
		start_thread(idle_thread, opt.worker);
	while (created < opt.ids.count - (int)opt.late)
		create_vcpu(created++);
	puts("ready");
	if (!opt.wait)
		start_vcpus();

	for (bool terminated = false;;) {
		if (finished == (stopping ? created : opt.ids.count)) {
			if (!announced)
				puts("finished");
			announced = true;
			if (terminated || !opt.linger)
				return 0;
		}
		switch (sigwaitinfo(&signals, NULL)) {
		case SIG_GO:
			go();
			break;
		case SIGTERM:
			terminated = true;
			stop_vcpus();
			break;
		case SIGALRM:
			stop_vcpus();
			break;
		default:
			break;
		}
	}
}
