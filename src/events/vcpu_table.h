/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_EVENTS_VCPU_TABLE_H
#define KVMTOP_EVENTS_VCPU_TABLE_H

/* Which vCPU an event is about: the threads and vCPUs that events have told of. */

#include "base/hash.h"
#include "events/vcpu_events.h"
#include "model/thread_lookup.h"

struct vcpu_key {
	uint64_t started;
	int32_t pid;
	int32_t id;
	int32_t tid; /* only where the others don't tell the vCPU; else 0 */
	uint32_t vm_number;
};

struct known_vcpu {
	struct vcpu_feed feed;
	struct vcpu_key key;
	char *name;
	int32_t tid;           /* the thread that last ran it */
	struct thread *thread; /* that thread, while it runs no other */
	bool active;           /* it had an event in this interval */
	bool ended;            /* its thread has, and no other has taken it over */
	bool missed;           /* the last cut found its thread gone */
	bool is_duplicate;     /* another has its key, and accounts for its time */
	bool hashed;
	UT_hash_handle hh;
	struct known_vcpu *prev, *next;
};

/* Set the first three members, and leave the rest zero. */
struct vcpu_table {
	const struct run_context *run;
	struct thread_lookup *lookup; /* as in struct model_config, like the next */
	bool follows_late;
	uint64_t blind_until_ns; /* the end of the latest gap in the events */
	struct thread *threads;
	struct known_vcpu *vcpus; /* a list of all */
	struct known_vcpu *vcpus_by_key;
};

void vcpu_table_release(struct vcpu_table *table);

/*
 * For one of KVM's events; NULL if it is about no vCPU that is known. @is_settled tells that
 * another event with the same thread, process and id would give the same vCPU, until that goes to
 * the VMM.
 */
struct known_vcpu *vcpu_table_resolve(struct vcpu_table *table, const struct event *event,
				      bool *is_settled);
/* NULL unless the thread runs a vCPU. */
struct known_vcpu *vcpu_table_find(const struct vcpu_table *table, uint64_t tid);

void vcpu_table_follow_thread(struct vcpu_table *table, int32_t tid, uint64_t since_ns);
void vcpu_table_end_thread(struct vcpu_table *table, int32_t tid);

/* Asks the host whether the thread that last ran it has ended. */
bool vcpu_table_is_gone(const struct vcpu_table *table, const struct known_vcpu *vcpu);
/* With its thread. */
void vcpu_table_remove(struct vcpu_table *table, struct known_vcpu *vcpu);
/* Forgets the threads that run no vCPU and had no event since the last call. */
void vcpu_table_prune(struct vcpu_table *table);

#endif
