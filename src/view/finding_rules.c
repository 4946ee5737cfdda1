// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/*
 * Wrong advice is worse than none. So a rule stands only on numbers that are known, and its
 * threshold lies well above what an idle or a computing guest does, even with 1000 ticks a second.
 */

#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/nls.h"
#include "base/units.h"
#include "view/devices.h"
#include "view/finding_rules.h"
#include "view/labelled.h"
#include "view/stats.h"

/* Fewer exits, or less time, are chance, however short the interval. */
#define EXITS_MIN   50
#define TIME_MIN_NS NS_PER_MS
#define FEW_PCS     4

struct subject {
	const struct snapshot *snapshot;
	const struct vm *vm;
	struct labels *labels;
	struct sign_sum (*vcpus)[SIGNS]; /* for each of the VM's entries */
	struct sign_sum all[SIGNS];
};

/* NaN if it is not known. */
static double per_second(const struct subject *subject, uint64_t count)
{
	return ratio(count, subject->snapshot->interval_ns) * NS_PER_SEC;
}

static double percent_of_cpu(const struct subject *subject, uint64_t ns)
{
	return 100 * ratio(ns, subject->snapshot->interval_ns);
}

static bool is_frequent(const struct subject *subject, uint64_t exits, double least_rate)
{
	return exits >= EXITS_MIN && per_second(subject, exits) >= least_rate;
}

/* Whether some vCPU makes such exits at this rate. */
static bool is_storm(const struct subject *subject, enum sign sign, double least_rate)
{
	for (size_t i = 0; i < subject->vm->nr_vcpus; i++)
		if (is_frequent(subject, subject->vcpus[i][sign].exits,
				least_rate * subject->vm->vcpus[i].weight))
			return true;
	return false;
}

PRINTF_LIKE(2, 3) static void say(struct finding *finding, const char *format, ...)
{
	size_t used = strlen(finding->evidence);
	va_list args;

	if (used && used < sizeof(finding->evidence) - 1)
		finding->evidence[used++] = ' ';
	va_start(args, format);
	vsnprintf(finding->evidence + used, sizeof(finding->evidence) - used, format, args);
	va_end(args);
}

static const char *vcpu_name(char name[64], const struct vcpu *vcpu)
{
	if (vcpu->weight > 1)
		snprintf(name, 64, "%s", _("The average vCPU"));
	else if (vcpu->id != UNKNOWN_ID)
		snprintf(name, 64, _("vCPU %d"), vcpu->id);
	else
		snprintf(name, 64, "%s", _("A vCPU"));
	return name;
}

/* Ends the evidence with what the exits cost, where that is known. */
static bool conclude(const struct subject *subject, const struct sign_sum *sum,
		     struct finding *finding)
{
	finding->reason = sum->reason;
	if (sum->cost_ns && sum->cost_ns != UNKNOWN) {
		finding->stake_ns = sum->cost_ns;
		say(finding, _("That takes %.0f%% of a CPU."),
		    percent_of_cpu(subject, sum->cost_ns));
	}
	return true;
}

static const char *rate_of(char text[UNITS_MAX], const struct subject *subject, enum sign sign)
{
	return units_count(text, per_second(subject, subject->all[sign].exits));
}

/* The vCPU with the largest share of its time in @part; that share in percent; and the VM's sum. */
static const struct vcpu *most_time(const struct subject *subject, enum time_part part,
				    double *percent, uint64_t *sum_ns)
{
	const struct vcpu *most = NULL;

	*percent = 0;
	*sum_ns = 0;
	vm_for_each_vcpu(vcpu, subject->vm) {
		uint64_t ns = vcpu->time_ns[part];
		double share = percent_of_cpu(subject, ns) / vcpu->weight;

		if (ns == UNKNOWN)
			continue;
		*sum_ns = add_known(*sum_ns, ns);
		if (ns >= TIME_MIN_NS && share > *percent) {
			*percent = share;
			most = vcpu;
		}
	}
	return most;
}

/* Whoever had the CPU for most of the vCPU's waiting; or NULL. */
static const struct wait_share *main_holder(const struct vcpu *vcpu)
{
	for (size_t i = 0; i < vcpu->lists.nr_waits; i++) {
		const struct wait_share *share = &vcpu->lists.waits[i];

		if (*share->holder && share->wait_ns > vcpu->time_ns[TIME_WAIT] / 2)
			return share;
	}
	return NULL;
}

static void blame(const struct subject *subject, const struct wait_share *share,
		  struct finding *finding)
{
	if (share->pid == UNKNOWN_ID && !strcmp(share->holder, HOLDER_NAME_THROTTLING)) {
		say(finding, _("Mostly, its cgroup is throttled."));
		finding->advice = _("Raise the cgroup's cpu.max, or give the VM fewer vCPUs.");
	} else if (share->pid == UNKNOWN_ID && !strcmp(share->holder, HOLDER_NAME_IDLE)) {
		say(finding, _("Mostly, an idle CPU is waking up for it."));
		finding->advice =
			_("Limit the depth of the host's idle states, or let halted vCPUs "
			  "poll for longer with kvm.halt_poll_ns.");
	} else if (share->pid == UNKNOWN_ID) {
		say(finding, _("Mostly, %s has it."), share->holder);
	} else if (share->pid == subject->vm->pid) {
		say(finding, _("Mostly, the VM's own threads have it."));
		finding->advice = _("Let the VM run on more host CPUs, or give it fewer vCPUs.");
	} else {
		say(finding, _("Mostly, %s (pid %d) has it."), share->holder, share->pid);
		finding->advice = _("Keep the two on different host CPUs, or lower the other one's "
				    "cpu.weight in its control group.");
	}
}

static bool is_starved(const struct subject *subject, struct finding *finding)
{
	double percent;
	const struct vcpu *vcpu = most_time(subject, TIME_WAIT, &percent, &finding->stake_ns);
	char name[64];

	/* One time slice lost in a short interval is no starvation. */
	if (!vcpu || percent < 20 || vcpu->time_ns[TIME_WAIT] < 20 * NS_PER_MS)
		return false;
	say(finding, _("%s waits for a CPU %.0f%% of the time."), vcpu_name(name, vcpu), percent);
	if (vcpu->lists.nr_waits)
		finding->view = "waits";
	if (main_holder(vcpu))
		blame(subject, main_holder(vcpu), finding);
	return true;
}

static bool is_polling(const struct subject *subject, struct finding *finding)
{
	const struct kvm_stat_list *stats = &subject->vm->stats;
	uint64_t all_ns = add_known(kvm_stat_value(stats, "halt_poll_success_ns"),
				    kvm_stat_value(stats, "halt_poll_fail_ns"));
	double percent, paid = 100 * polling_paid_share(stats);

	if (!most_time(subject, TIME_POLL, &percent, &finding->stake_ns) &&
	    subject->snapshot->detail < DETAIL_CAUSES && all_ns >= TIME_MIN_NS) {
		finding->stake_ns = all_ns;
		percent = percent_of_cpu(subject, all_ns) / subject->vm->owned;
	}
	if (!(percent >= 20))
		return false;
	say(finding, _("Halted vCPUs poll for work on %.0f%% of a CPU."),
	    percent_of_cpu(subject, finding->stake_ns));
	if (isnan(paid))
		return true;
	finding->view = "stats";
	say(finding, _("Of that time, %.0f%% saves a sleep."), paid);
	if (paid < 50)
		finding->advice = _("Most of this polling is in vain, so halve kvm.halt_poll_ns, "
				    "or set it to 0 for no polling.");
	return true;
}

struct device_sum {
	struct device device;
	struct sign_sum sum;
	uint64_t to_vmm;
};

static bool is_busy_device(const struct subject *subject, const struct sign_sum *sum)
{
	return is_frequent(subject, sum->exits, 2000) ||
	       (is_frequent(subject, sum->exits, 100) &&
		percent_of_cpu(subject, sum->cost_ns) >= 5);
}

/* Finds the costliest of the devices whose role has a bit in @roles, if that is busy. */
static bool find_busy_device(const struct subject *subject, unsigned int roles,
			     struct device_sum *busiest)
{
	const struct vm *vm = subject->vm;
	struct device_sum sums[32];
	struct guest_labels guest;
	struct packed_rows *rows;
	size_t count = 0;

	if (!is_busy_device(subject, &subject->all[SIGN_ACCESS]))
		return false;
	rows = vcpus_sum_rows((struct vcpu_range){ vm->vcpus, vm->nr_vcpus }, DIM_CAUSE, "");
	guest_labels_open_devices(&guest, subject->labels, subject->snapshot, vm);
	packed_rows_for_each(cursor, rows) {
		struct device device;
		size_t i = 0;

		/* Leaving out the rare accesses keeps room for the devices that matter. */
		if (!cursor.row.cause ||
		    cursor.row.stats.exits < subject->all[SIGN_ACCESS].exits / 1000 ||
		    !device_of_cause(&guest, cursor.row.cause, &device) ||
		    !(roles & 1u << device.role))
			continue;
		while (i < count && strcmp(sums[i].device.name, device.name) != 0)
			i++;
		if (i == ARRAY_SIZE(sums))
			continue;
		if (i == count)
			sums[count++] = (struct device_sum){ .device = device };
		sign_add(&sums[i].sum, &cursor.row);
		sums[i].to_vmm = add_known(sums[i].to_vmm, cursor.row.stats.to_vmm);
	}
	guest_labels_close(&guest);
	packed_rows_unref(rows);

	*busiest = (struct device_sum){ 0 };
	for (const struct device_sum *next = sums; next < sums + count; next++) {
		/* What the kernel handles at an unknown address is a doorbell, and no fault. */
		bool is_emulated = next->device.role != ROLE_UNNAMED ||
				   ratio(next->to_vmm, next->sum.exits) >= 0.5;

		if (is_emulated && is_busy_device(subject, &next->sum) &&
		    next->sum.cost_ns >= busiest->sum.cost_ns)
			*busiest = *next;
	}
	busiest->sum.reason = NULL;
	return busiest->sum.exits;
}

static bool conclude_device(const struct subject *subject, const struct device_sum *busiest,
			    struct finding *finding)
{
	char rate[UNITS_MAX];

	snprintf(finding->device, sizeof(finding->device), "%s", busiest->device.name);
	say(finding, _("%s makes %s exits/s."), busiest->device.name,
	    units_count(rate, per_second(subject, busiest->sum.exits)));
	return conclude(subject, &busiest->sum, finding);
}

static bool has_busy_console(const struct subject *subject, struct finding *finding)
{
	struct device_sum busiest;

	return find_busy_device(subject, 1u << ROLE_SERIAL, &busiest) &&
	       conclude_device(subject, &busiest, finding);
}

static bool has_emulated_device(const struct subject *subject, struct finding *finding)
{
	static const char *const advice[] = {
		[ROLE_DISK] =
			N_("Attach the disk with virtio-blk or virtio-scsi, which need at most "
			   "one exit for a request."),
		[ROLE_NETWORK] = N_("Give the guest virtio-net with vhost, which needs at most one "
				    "exit for a batch of packets."),
		[ROLE_DISPLAY] =
			N_("Give the guest virtio-gpu, or write less to its text console."),
		[ROLE_CLOCK] = N_("Let the guest keep time with kvm-clock, the TSC or Hyper-V's "
				  "clock, which it reads without an exit."),
	};
	struct device_sum busiest;

	if (!find_busy_device(subject, ~(1u << ROLE_OTHER | 1u << ROLE_SERIAL), &busiest))
		return false;
	if (busiest.device.role != ROLE_UNNAMED)
		finding->advice = _(advice[busiest.device.role]);
	return conclude_device(subject, &busiest, finding);
}

static bool is_logging_writes(const struct subject *subject, struct finding *finding)
{
	char rate[UNITS_MAX];

	/* Each such exit stands for 512 pages, and none happens without logging. */
	if (per_second(subject, subject->all[SIGN_DIRTY_LOG].exits) >= 2) {
		say(finding, _("The log of written pages fills %s times a second."),
		    rate_of(rate, subject, SIGN_DIRTY_LOG));
		return conclude(subject, &subject->all[SIGN_DIRTY_LOG], finding);
	}
	if (!is_frequent(subject, subject->all[SIGN_PROTECTED].exits, 1000))
		return false;
	say(finding, _("Writes hit write-protected pages %s times a second."),
	    rate_of(rate, subject, SIGN_PROTECTED));
	return conclude(subject, &subject->all[SIGN_PROTECTED], finding);
}

/* On x86 a fault does not tell the size of its page, but KVM counts the mapped pages by size. */
static bool faults_map_small_pages(const struct subject *subject, uint64_t faults)
{
	const struct kvm_stat_list *stats = &subject->vm->stats;
	uint64_t small = kvm_stat_value(stats, "pages_4k");
	uint64_t huge =
		add_known(kvm_stat_value(stats, "pages_2m"), kvm_stat_value(stats, "pages_1g"));

	/* The first megabytes of any PC are in small pages. */
	if (small == UNKNOWN || huge == UNKNOWN || small < 4096)
		return false;
	return small_page_share(stats) >= 0.5 || (huge < faults / 2 && small >= faults / 2);
}

static bool has_small_pages(const struct subject *subject, struct finding *finding)
{
	enum sign sign = SIGN_SMALL_PAGE;
	char rate[UNITS_MAX];

	if (faults_map_small_pages(subject, subject->all[SIGN_UNMAPPED].exits))
		sign = SIGN_UNMAPPED;
	if (!is_frequent(subject, subject->all[sign].exits, 1000))
		return false;
	say(finding, _("Memory is being mapped in small pages, with %s faults/s."),
	    rate_of(rate, subject, sign));
	return conclude(subject, &subject->all[sign], finding);
}

static bool has_lock_contention(const struct subject *subject, struct finding *finding)
{
	char rate[UNITS_MAX];

	if (!is_storm(subject, SIGN_SPIN, 1000))
		return false;
	say(finding, _("vCPUs exit from waiting loops %s times a second."),
	    rate_of(rate, subject, SIGN_SPIN));
	return conclude(subject, &subject->all[SIGN_SPIN], finding);
}

static bool has_ipi_storm(const struct subject *subject, struct finding *finding)
{
	char rate[UNITS_MAX];

	if (!is_storm(subject, SIGN_IPI, 5000))
		return false;
	say(finding, _("vCPUs send %s IPIs/s."), rate_of(rate, subject, SIGN_IPI));
	conclude(subject, &subject->all[SIGN_IPI], finding);
	if (subject->snapshot->interrupts_ns) {
		finding->view = "interrupts";
		finding->reason = NULL;
	}
	return true;
}

static bool has_timer_storm(const struct subject *subject, struct finding *finding)
{
	char rate[UNITS_MAX];

	if (!is_storm(subject, SIGN_TIMER, 5000))
		return false;
	say(finding, _("vCPUs set their timers %s times a second."),
	    rate_of(rate, subject, SIGN_TIMER));
	return conclude(subject, &subject->all[SIGN_TIMER], finding);
}

struct top_pc {
	uint64_t pc, exits;
};

/* The FEW_PCS leading rows of @vcpu, under @reason unless that is NULL. */
static void find_top_pcs(const struct vcpu *vcpu, const char *reason, struct top_pc top[FEW_PCS])
{
	memset(top, 0, FEW_PCS * sizeof(*top));
	packed_rows_skim_each(cursor, vcpu->rows[DIM_PC]) {
		const struct count_row *row = &cursor.row;
		size_t at = FEW_PCS - 1;

		if (!row->cause || row->stats.exits <= top[at].exits ||
		    (reason && strcmp(row->reason, reason) != 0) ||
		    count_row_number(row) == UNKNOWN)
			continue;
		for (; at && top[at - 1].exits < row->stats.exits; at--)
			top[at] = top[at - 1];
		top[at] = (struct top_pc){ count_row_number(row), row->stats.exits };
	}
}

static const char *place_name(char name[SYMBOL_TEXT_MAX], const struct subject *subject,
			      uint64_t pc)
{
	struct guest_labels guest;

	guest_labels_open_symbols(&guest, subject->labels, subject->snapshot, subject->vm);
	if (!guest_labels_symbol(&guest, pc, name))
		snprintf(name, SYMBOL_TEXT_MAX, "0x%" PRIx64, pc);
	guest_labels_close(&guest);
	return name;
}

static uint64_t running_ns(const struct vcpu *vcpu)
{
	return add_known(add_known(vcpu->time_ns[TIME_GUEST], vcpu->time_ns[TIME_HOST]),
			 vcpu->time_ns[TIME_VMM] == UNKNOWN ? 0 : vcpu->time_ns[TIME_VMM]);
}

static bool has_abort_loop(const struct subject *subject, struct finding *finding)
{
	for (size_t i = 0; i < subject->vm->nr_vcpus; i++) {
		const struct sign_sum *fetches = &subject->vcpus[i][SIGN_FETCH];
		const struct vcpu *vcpu = &subject->vm->vcpus[i];
		char name[64], place[SYMBOL_TEXT_MAX];
		struct top_pc top[FEW_PCS];

		if (!is_frequent(subject, fetches->exits, 100))
			continue;
		find_top_pcs(vcpu, fetches->reason, top);
		/* A fault that KVM can mend does not come back at the same place. */
		if (!(ratio(top[0].exits, fetches->exits) >= 0.9))
			continue;
		say(finding, _("%s fails again and again to fetch the instruction at %s."),
		    vcpu_name(name, vcpu), place_name(place, subject, top[0].pc));
		finding->vcpu = vcpu;
		finding->stake_ns = running_ns(vcpu);
		return true;
	}
	return false;
}

/* The vCPU's last exit, if KVM could not go on from it and the VMM has not either; or NULL. */
static const struct exit_record *fatal_exit(const struct vcpu *vcpu)
{
	static const char fatal[] =
		"@(KVM_EXIT_@(SHUTDOWN|FAIL_ENTRY|INTERNAL_ERROR)|E!(INTR|AGAIN))";

	for (size_t i = vcpu->lists.nr_last; i-- > 0;) {
		const struct exit_record *exit = &vcpu->lists.last[i];

		if (exit->duration_ns == UNKNOWN && !fnmatch(fatal, exit->returned, FNM_EXTMATCH))
			return exit;
		/* In an entry for several vCPUs, another's exits may follow. */
		if (vcpu->weight == 1)
			break;
	}
	return NULL;
}

static bool has_died(const struct subject *subject, struct finding *finding)
{
	for (size_t i = 0; i < subject->vm->nr_vcpus; i++) {
		const struct vcpu *vcpu = &subject->vm->vcpus[i];
		const struct exit_record *exit = fatal_exit(vcpu);
		const char *reason = exit ? exit->reason : subject->vcpus[i][SIGN_FATAL].reason;
		char name[64], place[SYMBOL_TEXT_MAX];
		struct top_pc top[FEW_PCS];
		uint64_t pc;

		if (!reason)
			continue;
		find_top_pcs(vcpu, reason, top);
		pc = exit ? exit->pc : top[0].exits ? top[0].pc : UNKNOWN;
		snprintf(name, sizeof(name), "%s", _("A vCPU"));
		if (vcpu->weight == 1)
			vcpu_name(name, vcpu);
		if (pc != UNKNOWN)
			say(finding, _("%s stopped with %s at PC %s."), name, reason,
			    place_name(place, subject, pc));
		else
			say(finding, _("%s stopped with %s."), name, reason);
		if (exit && *exit->cause)
			say(finding, _("The cause was %s."), exit->cause);
		if (exit)
			say(finding, _("KVM_RUN returned %s."), exit->returned);
		if (exit && strcmp(exit->returned, "KVM_EXIT_SHUTDOWN") != 0)
			finding->advice =
				_("KVM could not go on with the guest, so look at the VMM's "
				  "log, at the host's, and at that code.");
		if (vcpu->lists.nr_last)
			finding->view = "last";
		finding->vcpu = vcpu;
		return true;
	}
	return false;
}

/* Where Linux and Windows load programs. A tight loop there is work, for all that exits tell. */
static bool may_be_program(uint64_t pc)
{
	return (pc >= 0x400000 && pc < 0x10000000) || (pc >> 32 && !(pc >> 63));
}

static bool never_rests(const struct subject *subject, size_t index)
{
	const struct vcpu *vcpu = &subject->vm->vcpus[index];
	const struct sign_sum *signs = subject->vcpus[index];

	/* A kernel that sets its timer is alive. */
	return !vcpu->time_ns[TIME_SLEEP] && !signs[SIGN_HALT].exits && !signs[SIGN_TIMER].exits &&
	       vcpu->exits >= EXITS_MIN && percent_of_cpu(subject, running_ns(vcpu)) >= 25;
}

static bool is_spinning(const struct subject *subject, struct finding *finding)
{
	for (size_t i = 0; i < subject->vm->nr_vcpus; i++) {
		const struct vcpu *vcpu = &subject->vm->vcpus[i];
		char name[64], place[SYMBOL_TEXT_MAX];
		struct top_pc top[FEW_PCS];
		uint64_t exits = 0;

		/* No PC has more exits than the largest reason, which often saves reading them. */
		if (!never_rests(subject, i) ||
		    FEW_PCS * ratio(subject->vcpus[i][SIGN_ANY].most, vcpu->exits) < 0.95)
			continue;
		find_top_pcs(vcpu, NULL, top);
		for (size_t k = 0; k < FEW_PCS; k++)
			exits += may_be_program(top[k].pc) ? 0 : top[k].exits;
		if (!(ratio(exits, vcpu->exits) >= 0.95))
			continue;
		say(finding, _("%s never halts, and %.0f%% of its exits are at %s."),
		    vcpu_name(name, vcpu), 100 * ratio(top[0].exits, vcpu->exits),
		    place_name(place, subject, top[0].pc));
		finding->vcpu = vcpu;
		finding->stake_ns = running_ns(vcpu);
		return true;
	}
	return false;
}

/* clang-format off */
static const struct rule {
	const char *id;
	const char *view; /* of the rows behind it */
	/* It says the evidence, and may change the view and the advice. */
	bool (*holds)(const struct subject *subject, struct finding *finding);
	const char *advice;
	const char *unless; /* the earlier rules that explain the same numbers better */
} rules[] = {
	{ "starved", "vcpus", is_starved,
	  N_("Give its vCPUs more host CPU: check their pinning, the tasks that share those CPUs, "
	     "and the cgroup's cpu.max."), "" },
	{ "polling", "vcpus", is_polling,
	  N_("Polling trades host CPU for quick wake-ups, so lower kvm.halt_poll_ns only if the "
	     "CPU matters more."), "" },
	{ "serial-console", "causes", has_busy_console,
	  N_("Each character costs exits, so write less to the serial port, or move the output to "
	     "a virtio console."), "" },
	{ "emulated-device", "causes", has_emulated_device,
	  N_("The VMM handles these accesses: name the device with --guest-files, and if it "
	     "imitates hardware, replace it with virtio."), "" },
	{ "dirty-logging", "causes", is_logging_writes,
	  N_("A live migration or a snapshot does this until it ends; if none is running, see "
	     "whether KSM merges this VM's pages."), "" },
	{ "small-pages", "causes", has_small_pages,
	  N_("Unless it is being migrated, back the guest's memory with huge pages: transparent "
	     "ones, or hugetlbfs."), "dirty-logging" },
	{ "lock-contention", "code", has_lock_contention,
	  N_("If its vCPUs wait for host CPUs, cure that first, since a lock's holder may not be "
	     "running; else look at the guest's code at these PCs."), "" },
	{ "ipi-storm", "causes", has_ipi_storm,
	  N_("Keep guest threads that wake each other or share memory on fewer vCPUs, or let idle "
	     "vCPUs poll in the guest (cpuidle-haltpoll)."), "" },
	{ "timer-storm", "causes", has_timer_storm,
	  N_("Find the guest's tasks that sleep for very short times, or that enter and leave idle "
	     "so often, and let them wait longer."), "" },
	{ "abort-loop", "code", has_abort_loop,
	  N_("The guest has jumped outside its memory and will not recover, so check its image, "
	     "its load address and its exception vectors."), "" },
	{ "guest-died", "code", has_died,
	  N_("Unless this is how the guest reboots, look at its console, at the VMM's log and at "
	     "that code."), "" },
	{ "spinning", "code", is_spinning,
	  N_("Unless the guest is meant to be busy there, it hangs or polls, so look at its console "
	     "and at that code."),
	  "serial-console emulated-device dirty-logging small-pages lock-contention ipi-storm "
	  "abort-loop" },
};
/* clang-format on */

static bool is_explained(const struct rule *rule, const struct findings *findings, size_t first)
{
	for (size_t i = first; i < findings->count; i++)
		if (strstr(rule->unless, findings->items[i].id))
			return true;
	return false;
}

void finding_rules_apply(const struct snapshot *snapshot, const struct vm *vm,
			 struct labels *labels, struct sign_cache *cache, struct findings *findings)
{
	struct subject subject = { .snapshot = snapshot, .vm = vm, .labels = labels };
	size_t first = findings->count;

	subject.vcpus = xcalloc(vm->nr_vcpus + 1, sizeof(*subject.vcpus));
	for (size_t i = 0; i < vm->nr_vcpus; i++)
		signs_count(cache, &vm->vcpus[i], subject.vcpus[i], subject.all);
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		struct finding finding = {
			.id = rule->id, .vm = vm, .stake_ns = UNKNOWN, .view = rule->view
		};

		if (is_explained(rule, findings, first) || !rule->holds(&subject, &finding))
			continue;
		if (!finding.advice)
			finding.advice = _(rule->advice);
		*ARRAY_APPEND(findings->items, findings->count) = finding;
	}
	free(subject.vcpus);
}
