// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/hist.h"
#include "base/nls.h"
#include "base/units.h"
#include "source/bpf/failure.h"
#include "source/bpf/programs.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

/* The maps, and for each event a program, a link and at times a perf event. */
#define DESCRIPTORS_NEEDED 56

#define SLOTS_PER_CPU 32
#define SLOTS_MIN     4096
#define SLOTS_MAX     ((THREAD_SLOT + 1) / 2)
#define ROWS_PER_CPU  128
#define ROWS_MIN      8192
#define ROWS_MAX      (512 << 10)

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"object_start: .incbin \"src/source/bpf/exits.bpf.o\"\n"
	"object_end:\n"
	".popsection");
extern const char object_start[] __attribute__((visibility("hidden")));
extern const char object_end[] __attribute__((visibility("hidden")));

/* A power of two: the environment's wish, else so many for each CPU. */
static size_t choose_size(const char *variable, size_t per_cpu, size_t least, size_t most)
{
	const char *text = getenv(variable);
	uint64_t wanted;
	size_t size = 1;

	if (!text || !units_parse_u64(text, UINT32_MAX, &wanted))
		wanted = max_u64(least, per_cpu * sysconf(_SC_NPROCESSORS_ONLN));
	while (size < min_u64(wanted, most))
		size *= 2;
	return size;
}

static void *map_memory(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static void table_release(struct row_table *table)
{
	if (!table->rows)
		return;
	munmap(table->rows, table->nr_rows * table->row_size);
	close(table->fd);
}

/* -1 with errno set on failure. */
static int table_init(struct row_table *table, size_t nr_rows, size_t row_size)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE | BPF_F_INNER_MAP);
	int errnum;

	*table = (struct row_table){ .nr_rows = nr_rows, .row_size = row_size };
	table->fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "kvmtop_rows", sizeof(uint32_t), row_size,
				   nr_rows, &options);
	if (table->fd < 0)
		return -1;
	table->rows = map_memory(table->fd, nr_rows * row_size);
	if (table->rows)
		return 0;
	errnum = errno;
	close(table->fd);
	errno = errnum;
	return -1;
}

static struct bpf_map *find_map(const struct programs *programs, const char *name)
{
	return bpf_object__find_map_by_name(programs->object, name);
}

static int map_fd(const struct programs *programs, const char *name)
{
	return bpf_map__fd(find_map(programs, name));
}

/* The kernel returns from this only when every program that was running has ended. */
static int install_table(struct programs *programs, uint32_t side, const struct row_table *table)
{
	return bpf_map_update_elem(map_fd(programs, "kvmtop_tables"), &side, &table->fd, BPF_ANY);
}

static const char *event_of(const struct bpf_program *program)
{
	return strrchr(bpf_program__section_name(program), '/') + 1;
}

static bool is_needed(const struct bpf_program *program, const struct codec *codec,
		      const struct settings *settings)
{
	const char *event = event_of(program);

	if (!strcmp(event, "sched_process_fork"))
		return settings->follow;
	if (!strcmp(event, "sched_switch") || !strcmp(event, "sched_wakeup"))
		return settings->level >= LEVEL_CAUSES;
	if (!strcmp(event, "kvm_entry") || !strcmp(event, "kvm_vcpu_wakeup"))
		return settings->level >= LEVEL_TIMES;
	/* Even counting must know when a thread can change its vCPU, and when it ends. */
	return !strcmp(event, "kvm_exit") || !strcmp(event, "kvm_userspace_exit") ||
	       !strcmp(event, "sched_process_exit") || codec_binding(codec, event);
}

/* There is no probe for this. Where a backport escapes it, what the kernel skips counts as lost. */
static bool preempts_raw_programs(void)
{
	struct utsname names;

	return !uname(&names) && strtoul(names.release, NULL, 10) >= 7;
}

/* Whether the other one of TWIN_PROGRAMS() is to be loaded. */
static bool yields_to_twin(const struct bpf_object *object, const struct bpf_program *program,
			   const struct codec *codec)
{
	const char *event = event_of(program);
	bool by_record = preempts_raw_programs() && codec_binding(codec, event);
	struct bpf_program *other;

	bpf_object__for_each_program(other, object)
	{
		if (other != program && !strcmp(event_of(other), event))
			return (bpf_program__type(other) == BPF_PROG_TYPE_TRACEPOINT) == by_record;
	}
	return false;
}

static int load(struct programs *programs, const struct codec *codec,
		const struct settings *settings, struct error *error)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "kvmtop");
	struct bpf_program *program;

	programs->object = bpf_object__open_mem(
		object_start, (uintptr_t)object_end - (uintptr_t)object_start, &options);
	if (!programs->object)
		return failure_explain(error, errno, _("cannot read the built-in BPF programs"));
	bpf_object__for_each_program(program, programs->object) bpf_program__set_autoload(
		program, is_needed(program, codec, settings) &&
				 !yields_to_twin(programs->object, program, codec));
	if (bpf_map__set_initial_value(find_map(programs, ".rodata"), settings,
				       sizeof(*settings)) ||
	    bpf_map__set_max_entries(find_map(programs, "kvmtop_slots"), programs->nr_slots) ||
	    bpf_map__set_inner_map_fd(find_map(programs, "kvmtop_tables"),
				      programs->tables[0].fd) ||
	    bpf_object__load(programs->object))
		return failure_explain(error, errno, _("cannot load the BPF programs"));
	return 0;
}

static int on_message(void *context, void *data, size_t size)
{
	struct programs *programs = context;

	(void)size;
	programs->receive(programs->context, data);
	return --programs->budget ? 0 : -EAGAIN;
}

/* -1 with errno set on failure. */
static int connect_maps(struct programs *programs, int32_t follow_pid)
{
	uint32_t index = follow_pid / THREADS_PER_PAGE;
	struct thread_page page = { 0 };

	programs->control = map_memory(map_fd(programs, ".bss"), sizeof(struct control));
	if (!programs->control)
		return -1;
	programs->slots = map_memory(map_fd(programs, "kvmtop_slots"),
				     programs->nr_slots * sizeof(struct slot));
	if (!programs->slots)
		return -1;
	programs->ring_fd = map_fd(programs, "kvmtop_ring");
	programs->ring = ring_buffer__new(programs->ring_fd, on_message, programs, NULL);
	if (!programs->ring)
		return -1;
	for (uint32_t side = 0; side < 2; side++) {
		programs->control->sides[side].row_mask = programs->tables[side].nr_rows - 1;
		if (install_table(programs, side, &programs->tables[side]))
			return -1;
	}
	page.entries[follow_pid % THREADS_PER_PAGE] = follow_pid ? THREAD_FOLLOWED : 0;
	return bpf_map_update_elem(map_fd(programs, "kvmtop_threads"), &index, &page, BPF_ANY);
}

/* libbpf would look for the event's id itself, and only where tracefs is usually mounted. */
static struct bpf_link *attach_by_id(const struct bpf_program *program, int id)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = id,
	};
	/* The program runs on all CPUs, whichever the event is opened on. */
	int fd = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link;
	int errnum;

	if (fd < 0)
		return NULL;
	link = bpf_program__attach_perf_event(program, fd);
	if (!link) {
		errnum = errno;
		close(fd);
		errno = errnum;
	}
	return link;
}

static int attach(struct programs *programs, const struct codec *codec, struct error *error)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, programs->object)
	{
		const struct binding *binding = codec_binding(codec, event_of(program));
		bool by_record = bpf_program__type(program) == BPF_PROG_TYPE_TRACEPOINT;
		struct bpf_link *link;

		if (!bpf_program__autoload(program))
			continue;
		if (by_record)
			link = attach_by_id(program, binding ? binding->id : -1);
		else
			link = bpf_program__attach(program);
		if (!link) {
			int errnum = errno;
			char step[128];

			snprintf(step, sizeof(step), _("cannot attach a BPF program to %s"),
				 event_of(program));
			return by_record ? failure_explain_perf(error, errnum, step)
					 : failure_explain(error, errnum, step);
		}
		*ARRAY_APPEND(programs->links, programs->nr_links) = link;
	}
	return 0;
}

/* Short of descriptors, libbpf takes its failed probes for features that the kernel lacks. */
static bool has_spare_descriptors(int any_fd)
{
	int fds[DESCRIPTORS_NEEDED], count = 0;

	while (count < DESCRIPTORS_NEEDED && (fds[count] = fcntl(any_fd, F_DUPFD_CLOEXEC, 0)) >= 0)
		count++;
	for (int i = 0; i < count; i++)
		close(fds[i]);
	return count == DESCRIPTORS_NEEDED;
}

static int set_up(struct programs *programs, const struct codec *codec, struct settings *settings,
		  int32_t follow_pid, struct error *error)
{
	size_t row_size =
		settings->level == LEVEL_COUNTS ? offsetof(struct row, esr) : sizeof(struct row);

	if (access(KERNEL_BTF, F_OK)) {
		error_set(error, _("this kernel has no BTF (%s)"), KERNEL_BTF);
		return error_fix(error, _("BPF needs a kernel built with CONFIG_DEBUG_INFO_BTF."));
	}
	programs->nr_slots = choose_size("KVMTOP_BPF_VCPUS", SLOTS_PER_CPU, SLOTS_MIN, SLOTS_MAX);
	programs->rows_wanted = choose_size("KVMTOP_BPF_ROWS", ROWS_PER_CPU, ROWS_MIN, ROWS_MAX);
	programs->rows_max = getenv("KVMTOP_BPF_ROWS") ? programs->rows_wanted : ROWS_MAX;
	settings->slot_mask = programs->nr_slots - 1;
	settings->follow = follow_pid != 0;
	for (unsigned int ns = 0; ns < TABLED_NS; ns++)
		settings->buckets[ns] = hist_bucket(ns);

	for (int side = 0; side < 2; side++) {
		if (table_init(&programs->tables[side], programs->rows_wanted, row_size))
			return failure_explain(error, errno, _("cannot create a BPF map"));
	}
	if (!has_spare_descriptors(programs->tables[0].fd))
		return failure_explain(error, EMFILE, _("cannot load the BPF programs"));
	if (load(programs, codec, settings, error))
		return -1;
	if (connect_maps(programs, follow_pid))
		return failure_explain(error, errno, _("cannot set up the BPF maps"));
	return attach(programs, codec, error);
}

struct programs *programs_open(const struct codec *codec, struct settings *settings,
			       int32_t follow_pid, struct error *error)
{
	struct programs *programs = xcalloc(1, sizeof(*programs));

	failure_listen();
	if (!set_up(programs, codec, settings, follow_pid, error))
		return programs;
	programs_close(programs);
	return NULL;
}

void programs_close(struct programs *programs)
{
	if (!programs)
		return;
	for (size_t i = 0; i < programs->nr_links; i++)
		bpf_link__destroy(programs->links[i]);
	free(programs->links);
	ring_buffer__free(programs->ring);
	if (programs->control)
		munmap(programs->control, sizeof(struct control));
	if (programs->slots)
		munmap(programs->slots, programs->nr_slots * sizeof(struct slot));
	table_release(&programs->tables[0]);
	table_release(&programs->tables[1]);
	bpf_object__close(programs->object);
	free(programs);
}

uint64_t programs_turn(struct programs *programs)
{
	struct control *control = programs->control;
	uint32_t epoch = control->epoch + 1;
	uint64_t edge_ns = clock_mono_ns();

	control->sides[epoch & 1].edge_ns = edge_ns;
	__atomic_store_n(&control->epoch, epoch, __ATOMIC_RELEASE);
	return edge_ns;
}

int programs_settle(struct programs *programs, struct error *error)
{
	/* membarrier() would do as well, but refuses on a host with nohz_full CPUs. */
	if (install_table(programs, 0, &programs->tables[0]))
		return error_errno(error, errno, _("cannot update a BPF map"));
	return 0;
}

void programs_recycle(struct programs *programs, uint32_t epoch)
{
	struct side *side = &programs->control->sides[epoch & 1];
	struct row_table *table = &programs->tables[epoch & 1], larger;

	while (programs->rows_wanted < min_u64(3 * (size_t)side->rows_used, programs->rows_max))
		programs->rows_wanted *= 2;
	if (table->nr_rows < programs->rows_wanted) {
		if (!table_init(&larger, programs->rows_wanted, table->row_size) &&
		    !install_table(programs, epoch & 1, &larger)) {
			table_release(table);
			*table = larger;
		} else {
			/* The table that there is still gives true totals. */
			table_release(&larger);
			programs->rows_max = programs->rows_wanted = table->nr_rows;
		}
	}
	*side = (struct side){ .row_mask = table->nr_rows - 1 };
}

int programs_receive(struct programs *programs, programs_receive_fn *receive, void *context,
		     struct error *error)
{
	int result;

	programs->receive = receive;
	programs->context = context;
	programs->budget = RING_BYTES / sizeof(struct message);
	result = ring_buffer__consume(programs->ring);
	if (result < 0 && result != -EAGAIN)
		return error_errno(error, -result, _("cannot read the BPF ring"));
	return 0;
}

uint64_t programs_missed(const struct programs *programs)
{
	struct bpf_program *program;
	uint64_t missed = 0;

	bpf_object__for_each_program(program, programs->object)
	{
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (bpf_program__autoload(program) &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			missed += info.recursion_misses;
	}
	return missed;
}
