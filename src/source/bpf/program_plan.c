// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <event-parse.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch/arm64/rules.h"
#include "arch/x86/rules.h"
#include "base/hist.h"
#include "base/nls.h"
#include "base/root.h"
#include "host/host.h"
#include "source/bpf/kernel_types.h"
#include "source/bpf/program_plan.h"
#include "source/tracing_dir.h"

_Static_assert((int)LEVEL_TIMES == DETAIL_TIMES && (int)LEVEL_CAUSES == DETAIL_CAUSES,
	       "the levels are those of enum detail");

/* In the kernel's array of registers. */
#define X86_REGISTER_RIP 16

#define EVENT_NAME(name, ...) #name,

/* The events that have a program for their records too, and those that have not. */
#define TWIN_EVENTS(causes, interrupts)                                                            \
	"kvm_exit", "sched_process_exit", "sched_process_fork",                                    \
		COMMON_EVENTS(EVENT_NAME) causes(EVENT_NAME) interrupts(EVENT_NAME) NULL

static const char *const arm64_twins[] = { TWIN_EVENTS(ARM64_CAUSE_EVENTS,
						       ARM64_INTERRUPT_EVENTS) };
static const char *const x86_twins[] = { TWIN_EVENTS(X86_CAUSE_EVENTS, X86_INTERRUPT_EVENTS) };
static const char *const always_raw[] = { "kvm_entry", "sched_switch", "sched_wakeup",
					  "sched_migrate_task" };

_Static_assert(ARRAY_SIZE(arm64_twins) + ARRAY_SIZE(always_raw) <= PLANNED_EVENTS_MAX &&
		       ARRAY_SIZE(x86_twins) + ARRAY_SIZE(always_raw) <= PLANNED_EVENTS_MAX,
	       "a plan has room for all events");

/* Those that no other source needs. */
static const struct tracepoint thread_events[] = {
	{ .system = "sched", .name = "sched_process_exit", .prototype = "p" },
	{ .system = "sched",
	  .name = "sched_process_fork",
	  .prototype = "p p",
	  .fields = { { .name = "parent_pid" }, { .name = "child_pid" } } },
};

struct planner {
	struct program_plan *plan;
	const struct arch *arch;
	struct tep_handle *tep;
	struct kernel_types *types;
	bool exit_is_raw; /* what its raw program reads has been found */
};

static const struct tracepoint *find_in(const struct tracepoint *table, size_t count,
					const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(table[i].name, name))
			return &table[i];
	}
	return NULL;
}

static const struct tracepoint *find_tracepoint(const struct arch *arch, const char *name)
{
	return find_in(thread_events, ARRAY_SIZE(thread_events), name) ?:
	       find_in(common_tracepoints, nr_common_tracepoints, name) ?:
	       find_in(arch->tracepoints, arch->nr_tracepoints, name);
}

/* What read_member() can read. */
static struct field number_in(const struct planner *planner, const char *structure,
			      const char *path)
{
	struct field field = kernel_types_member(planner->types, structure, path);

	field.size = min_u64(field.size, sizeof(uint64_t));
	return field;
}

static void find_arm64_members(struct planner *planner, enum host_mode mode)
{
	struct settings *settings = &planner->plan->settings;

	settings->arm64.esr = number_in(planner, "kvm_vcpu", "arch.fault.esr_el2");
	settings->arm64.far = number_in(planner, "kvm_vcpu", "arch.fault.far_el2");
	settings->arm64.hpfar = number_in(planner, "kvm_vcpu", "arch.fault.hpfar_el2");
	/* pKVM gives the host a guest's registers only after kvm_exit. */
	if (mode != MODE_UNKNOWN && mode != MODE_PKVM)
		settings->arm64.x0 = number_in(planner, "kvm_vcpu", "arch.ctxt.regs.regs");
	planner->exit_is_raw = settings->notifier.size && settings->arm64.esr.size;
}

/*
 * With a vCPU's registers, CPUID and hypercalls need no events. An encrypted guest's registers tell
 * nothing, and @encryption is the module's parameter that allows such guests.
 */
static void find_x86_registers(struct planner *planner, const char *module, const char *encryption)
{
	if (!host_module_has_on(host_root(), module, encryption))
		planner->plan->settings.x86_registers =
			kernel_types_member(planner->types, "kvm_vcpu", "arch.regs");
}

/* A program that knows the type of its vCPU reads registers at a tenth of the cost. */
static void plan_typed_exit(struct planner *planner)
{
	struct settings *settings = &planner->plan->settings;
	struct field regs = kernel_types_member(planner->types, "kvm_vcpu", "arch.regs");

	settings->svm.pc = number_in(planner, "kvm_vcpu", "arch.rip");
	if (regs.size == (X86_REGISTER_RIP + 1) * sizeof(uint64_t) && !settings->svm.pc.size)
		settings->svm.pc =
			(struct field){ regs.offset + X86_REGISTER_RIP * sizeof(uint64_t),
					sizeof(uint64_t) };
	planner->plan->exit_is_typed =
		settings->svm.pc.size && kernel_types_reach_the_loader() &&
		kernel_types_has_prototype(planner->types, "kvm_exit", "p u4");
	if (planner->plan->exit_is_typed)
		find_x86_registers(planner, "kvm_amd", "sev_es");
}

static void find_x86_members(struct planner *planner, enum host_mode mode)
{
	struct settings *settings = &planner->plan->settings;
	uint32_t code;

	if (mode == MODE_VMX && settings->notifier.size)
		find_x86_registers(planner, "kvm_intel", "tdx");
	if (mode != MODE_SVM)
		return;
	settings->svm.is_protected = number_in(planner, "kvm_vcpu", "arch.guest_state_protected");
	settings->svm.vmcb = number_in(planner, "vcpu_svm", "vmcb");
	settings->svm.may_nest = number_in(planner, "vcpu_svm", "nested.initialized");
	settings->svm.code = number_in(planner, "vmcb", "control.exit_code");
	settings->svm.rip = number_in(planner, "vmcb", "save.rip");
	code = settings->svm.code.offset;
	planner->exit_is_raw =
		settings->svm.vmcb.size && settings->svm.rip.size &&
		!number_in(planner, "vcpu_svm", "vcpu").offset &&
		number_in(planner, "vmcb", "control.exit_info_1").offset == code + 8 &&
		number_in(planner, "vmcb", "control.exit_info_2").offset == code + 16;
	if (planner->exit_is_raw)
		plan_typed_exit(planner);
}

/*
 * From Linux 7 on, a raw program can be preempted, and the kernel then skips it for others on that
 * CPU. There is no probe for this. Where a backport escapes it, what is skipped counts as lost.
 */
static bool preempts_raw_programs(void)
{
	struct utsname names;

	return !uname(&names) && strtoul(names.release, NULL, 10) >= 7;
}

static bool is_needed(const struct settings *settings, const struct tracepoint *tracepoint)
{
	if ((!strcmp(tracepoint->name, "kvm_hypercall") ||
	     !strcmp(tracepoint->name, "kvm_cpuid")) &&
	    settings->x86_registers.size)
		return false;
	if (!strcmp(tracepoint->name, "sched_process_fork"))
		return settings->follow;
	if (!strcmp(tracepoint->name, "kvm_hvc_arm64") && settings->arm64.x0.size)
		return false;
	/* Even counting must know when a thread can change its vCPU. */
	return tracepoint->detail <= (int)settings->level || tracepoint->kind == EVENT_TO_VMM;
}

static int check_alignment(const struct binding *binding, struct error *error)
{
	for (size_t i = 0; i < EVENT_VALUES; i++) {
		const struct field_layout *field = &binding->fields[i];

		if (field->size && field->offset % field->size)
			return error_set(
				error, _("BPF cannot read the field %s of this kernel's %s"),
				binding->tracepoint->fields[i].name, binding->tracepoint->name);
	}
	return 0;
}

static int plan_event(const struct planner *planner, const char *name, bool has_twin,
		      struct error *error)
{
	const struct tracepoint *tracepoint = find_tracepoint(planner->arch, name);
	struct program_plan *plan = planner->plan;
	bool is_exit = tracepoint->kind == EVENT_EXIT, by_record = false;
	struct binding binding;

	if (!is_needed(&plan->settings, tracepoint) ||
	    !decoder_locate(planner->tep, tracepoint, &binding))
		return is_exit ? error_set(error, _("BPF cannot read this kernel's %s"), name) : 0;
	if (has_twin)
		by_record =
			(is_exit ? !planner->exit_is_raw : preempts_raw_programs()) ||
			!kernel_types_has_prototype(planner->types, name, tracepoint->prototype);
	/* On arm64 the record lacks the syndrome, and tracefs has other events for that. */
	if (by_record && is_exit && !strcmp(planner->arch->name, "arm64"))
		return error_set(error, _("BPF cannot read this kernel's %s"), name);
	plan->events[plan->nr_events++] = (struct planned_event){ binding, by_record };
	return by_record ? check_alignment(&binding, error) : 0;
}

static int plan_events(struct planner *planner, struct error *error)
{
	struct settings *settings = &planner->plan->settings;
	const char *const *twins, *arch = planner->arch->name;
	enum mode_evidence evidence;
	enum host_mode mode = host_find_mode(host_root(), arch, &evidence);

	settings->notifier = number_in(planner, "kvm_vcpu", "preempt_notifier");
	if (settings->notifier.size) {
		settings->vcpu_id = number_in(planner, "kvm_vcpu", "vcpu_id");
		settings->kvm = number_in(planner, "kvm_vcpu", "kvm");
	}
	if (!strcmp(arch, "arm64")) {
		twins = arm64_twins;
		find_arm64_members(planner, mode);
	} else if (!strcmp(arch, "x86")) {
		twins = x86_twins;
		find_x86_members(planner, mode);
	} else {
		return error_set(error, _("there are no BPF programs for %s"), arch);
	}
	for (size_t i = 0; twins[i]; i++) {
		if (plan_event(planner, twins[i], true, error))
			return -1;
	}
	/* The kernel can skip a program on a record, and older ones do not count that. */
	settings->exits_pair = (mode == MODE_VMX || mode == MODE_SVM) &&
			       program_plan_find(planner->plan, "kvm_exit")->by_record;
	for (size_t i = 0; i < ARRAY_SIZE(always_raw); i++)
		plan_event(planner, always_raw[i], false, error);
	return 0;
}

void settings_fill_buckets(struct settings *filled)
{
	for (unsigned int step = 0; step < TABLE_STEPS; step++)
		filled->buckets[step] =
			step < TABLE_FIRST ? NO_BUCKET : hist_bucket(step << TABLE_STEP_BITS);
}

int program_plan_make(struct program_plan *plan, const struct source_config *config,
		      struct error *error)
{
	struct planner planner = { .plan = plan };
	char *dir = tracing_dir_find(error);
	int result = -1;

	plan->settings.level = config->detail;
	plan->settings.slower_than_ns = config->slower_than_ns;
	plan->settings.follow = config->follow_pid != 0;
	settings_fill_buckets(&plan->settings);

	planner.tep = dir ? tracing_dir_formats(dir, error) : NULL;
	if (planner.tep && !tracing_dir_add_formats(planner.tep, dir, thread_events,
						    ARRAY_SIZE(thread_events), error))
		plan->decoder = decoder_new(planner.tep, config->detail, error);
	planner.types = plan->decoder ? kernel_types_open(error) : NULL;
	if (planner.types) {
		planner.arch = decoder_names(plan->decoder)->arch;
		result = plan_events(&planner, error);
	}
	kernel_types_close(planner.types);
	if (planner.tep)
		tep_free(planner.tep);
	free(dir);
	return result;
}

const struct planned_event *program_plan_find(const struct program_plan *plan, const char *name)
{
	for (size_t i = 0; i < plan->nr_events; i++) {
		if (!strcmp(plan->events[i].binding.tracepoint->name, name))
			return &plan->events[i];
	}
	return NULL;
}
