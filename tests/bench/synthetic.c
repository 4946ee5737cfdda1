// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "events/model.h"
#include "tests/bench/synthetic.h"

/* A VM's process and threads have ids in a row. */
#define IDS_PER_VM (SYNTHETIC_VCPUS_PER_VM + 1)
#define FIRST_PID  1000

#define RUNS 4

#define REASON_INTERRUPT 1
#define KERNEL_TEXT      UINT64_C(0xffffffff81000000)
#define KERNEL_SIZE      (16 << 20)

struct synthetic {
	struct thread_lookup lookup;
	struct exit_names names;
	struct model *model;
	unsigned int oldest_vm;
	unsigned int nr_vms;
	uint64_t now_ns;
	uint64_t edge_ns;
	uint64_t random;
	char name[32];
};

static uint64_t next_random(struct synthetic *host)
{
	host->random = host->random * UINT64_C(6364136223846793005) + 1;
	return host->random >> 33;
}

static unsigned int vm_of(int32_t tid)
{
	return (tid - FIRST_PID) / IDS_PER_VM;
}

static bool identify(struct thread_lookup *lookup, int32_t tid, int32_t pid, struct owner *owner)
{
	struct synthetic *host = container_of(lookup, struct synthetic, lookup);

	snprintf(host->name, sizeof(host->name), "synthetic-%u", vm_of(tid));
	*owner = (struct owner){ .pid = pid, .started = vm_of(tid), .name = host->name };
	return true;
}

static bool is_alive(struct thread_lookup *lookup, int32_t tid, const struct owner *owner)
{
	(void)owner;
	return vm_of(tid) >= container_of(lookup, struct synthetic, lookup)->oldest_vm;
}

struct synthetic *synthetic_new(unsigned int nr_vms)
{
	struct synthetic *host = xcalloc(1, sizeof(*host));
	struct model_config config = {
		.names = &host->names,
		.lookup = &host->lookup,
		.detail = DETAIL_CAUSES,
		.kinds = EVENT_BIT(EVENT_ENTRY) | EVENT_BIT(EVENT_EXIT) | EVENT_BIT(EVENT_TO_VMM),
		.slower_than_ns = NS_PER_MS,
	};

	host->lookup = (struct thread_lookup){ .identify = identify, .is_alive = is_alive };
	host->names.arch = arch_find("x86");
	host->nr_vms = nr_vms;
	host->model = model_new(&config);
	return host;
}

void synthetic_free(struct synthetic *host)
{
	model_free(host->model);
	free(host);
}

/* Each reason has its own place in the guest's kernel, but an interrupt finds it anywhere. */
static uint64_t guest_pc(struct synthetic *host, uint32_t reason)
{
	return KERNEL_TEXT +
	       (reason == REASON_INTERRUPT ? next_random(host) % KERNEL_SIZE : reason);
}

/* Each exit of a reason takes about @usual_ns. Returns when the last has ended. */
static uint64_t run_vcpu(struct synthetic *host, struct event event, const uint64_t *usual_ns)
{
	for (size_t i = 0; i < RUNS * SYNTHETIC_REASONS; i++) {
		event.kind = EVENT_EXIT;
		event.exit.key.reason = i % SYNTHETIC_REASONS;
		event.exit.pc = guest_pc(host, event.exit.key.reason);
		event.time_ns += next_random(host) % NS_PER_MS;
		model_event(host->model, &event);
		/* An exit without an entry now and then keeps the rows' order changing. */
		if (next_random(host) % 4 == 0)
			model_event(host->model, &event);
		event.kind = EVENT_ENTRY;
		event.time_ns += usual_ns[i] + next_random(host) % 256;
		model_event(host->model, &event);
	}
	return event.time_ns;
}

void synthetic_run(struct synthetic *host)
{
	struct event event = { .time_ns = host->now_ns, .exit = { .esr = UNKNOWN, .final = true } };
	uint64_t usual_ns[RUNS * SYNTHETIC_REASONS];

	for (size_t i = 0; i < ARRAY_SIZE(usual_ns); i++)
		usual_ns[i] = 6 * NS_PER_US + ((10 * NS_PER_US) << next_random(host) % 6);
	for (unsigned int vm = host->oldest_vm; vm < host->oldest_vm + host->nr_vms; vm++) {
		event.pid = FIRST_PID + vm * IDS_PER_VM;
		for (event.vcpu_id = 0; event.vcpu_id < SYNTHETIC_VCPUS_PER_VM; event.vcpu_id++) {
			event.tid = event.pid + 1 + event.vcpu_id;
			host->now_ns = max_u64(host->now_ns, run_vcpu(host, event, usual_ns));
		}
	}
}

struct snapshot *synthetic_cut(struct synthetic *host)
{
	struct snapshot *snapshot = snapshot_new();
	int32_t oldest_pid = FIRST_PID + host->oldest_vm * IDS_PER_VM;

	for (int32_t id = 0; id < SYNTHETIC_VCPUS_PER_VM; id++)
		model_thread_ended(host->model, oldest_pid + 1 + id);
	host->oldest_vm++;

	host->now_ns = host->edge_ns = max_u64(host->edge_ns + NS_PER_SEC, host->now_ns);
	snapshot->wall_ns = host->edge_ns;
	snapshot->host = (struct host_info){ .name = "synthetic", .source = "synthetic" };
	model_cut(host->model, host->edge_ns, false, snapshot);
	snapshot_finish(snapshot);
	return snapshot;
}
