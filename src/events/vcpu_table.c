// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "base/clock.h"
#include "events/vcpu_table.h"

/* A thread that comes back from the VMM after this long may be a new one with the same id. */
#define RECHECK_NS (10 * NS_PER_MS)

struct thread {
	int32_t tid;
	struct known_vcpu *vcpu;
	int32_t loaded_id; /* from EVENT_VCPU_ID, until an entry confirms it */
	bool identified;
	bool asked_for_vms;
	bool has_many_vms; /* its process did when that was asked */
	bool active;
	uint64_t scheduled_ns; /* as in struct vcpu_feed; or UNKNOWN */
	int32_t pid;
	uint64_t started;
	char *name;
	UT_hash_handle hh;
};

static void unhash_vcpu(struct vcpu_table *table, struct known_vcpu *vcpu)
{
	if (vcpu->hashed)
		HASH_REMOVE(table->vcpus_by_key, vcpu);
	vcpu->hashed = false;
}

static void free_vcpu(struct vcpu_table *table, struct known_vcpu *vcpu)
{
	if (vcpu->thread)
		vcpu->thread->vcpu = NULL;
	unhash_vcpu(table, vcpu);
	DL_DELETE(table->vcpus, vcpu);
	vcpu_interval_release(&vcpu->feed.interval);
	free(vcpu->name);
	free(vcpu);
}

static void free_thread(struct vcpu_table *table, struct thread *thread)
{
	if (thread->vcpu)
		thread->vcpu->thread = NULL;
	HASH_REMOVE(table->threads, thread);
	free(thread->name);
	free(thread);
}

void vcpu_table_release(struct vcpu_table *table)
{
	struct known_vcpu *vcpu, *next_vcpu;
	struct thread *thread, *next_thread;

	DL_FOREACH_SAFE(table->vcpus, vcpu, next_vcpu)
		free_vcpu(table, vcpu);
	HASH_ITER(hh, table->threads, thread, next_thread)
		free_thread(table, thread);
}

static unsigned int hash_key(const struct vcpu_key *key)
{
	return hash_number(((uint64_t)key->pid << 24) + key->id + key->tid);
}

static struct thread *find_thread(const struct vcpu_table *table, int32_t tid)
{
	struct thread *thread;

	HASH_FIND_BYHASHVALUE(hh, table->threads, &tid, sizeof(tid), hash_number(tid), thread);
	return thread;
}

static struct thread *new_thread(struct vcpu_table *table, int32_t tid)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));

	thread->tid = tid;
	thread->loaded_id = UNKNOWN_ID;
	thread->pid = UNKNOWN_ID;
	thread->started = UNKNOWN;
	thread->scheduled_ns = table->run->knows & KNOWS_WAIT && !table->follows_late ? 0 : UNKNOWN;
	HASH_ADD_BYHASHVALUE(hh, table->threads, tid, sizeof(tid), hash_number(tid), thread);
	return thread;
}

static void end_thread(struct vcpu_table *table, struct thread *thread)
{
	struct known_vcpu *vcpu = thread->vcpu;

	if (vcpu) {
		vcpu->ended = true;
		if (vcpu->key.tid)
			unhash_vcpu(table, vcpu);
	}
	free_thread(table, thread);
}

void vcpu_table_end_thread(struct vcpu_table *table, int32_t tid)
{
	struct thread *thread = find_thread(table, tid);

	if (thread)
		end_thread(table, thread);
}

static void follow_thread(const struct vcpu_table *table, struct thread *thread, uint64_t since_ns)
{
	if (!(table->run->knows & KNOWS_WAIT))
		return;
	thread->scheduled_ns = min_u64(thread->scheduled_ns, since_ns);
	if (thread->vcpu)
		thread->vcpu->feed.scheduled_ns = thread->scheduled_ns;
}

void vcpu_table_follow_thread(struct vcpu_table *table, int32_t tid, uint64_t since_ns)
{
	struct thread *thread = find_thread(table, tid);

	if (thread)
		follow_thread(table, thread, since_ns);
}

static void identify(struct vcpu_table *table, struct thread *thread)
{
	struct thread_lookup *lookup = table->lookup;
	struct owner owner;

	thread->identified = true;
	if (!lookup || !lookup->identify(lookup, thread->tid, thread->pid, &owner))
		return;
	thread->pid = owner.pid;
	thread->started = owner.started;
	if (owner.is_followed)
		follow_thread(table, thread, 0);
	free(thread->name);
	thread->name = owner.name ? xstrdup(owner.name) : NULL;
}

bool vcpu_table_is_gone(const struct vcpu_table *table, const struct known_vcpu *vcpu)
{
	const struct owner owner = { .pid = vcpu->key.pid, .started = vcpu->key.started };
	struct thread_lookup *lookup = table->lookup;

	return lookup && lookup->is_alive && vcpu->tid != UNKNOWN_ID &&
	       !lookup->is_alive(lookup, vcpu->tid, &owner);
}

/* Whether the thread's id now belongs to another VM. Gone is not enough: events are read late. */
static bool is_reborn(const struct vcpu_table *table, const struct thread *thread)
{
	struct thread_lookup *lookup = table->lookup;
	struct owner owner;

	return vcpu_table_is_gone(table, thread->vcpu) &&
	       lookup->identify(lookup, thread->tid, UNKNOWN_ID, &owner) &&
	       owner.started != UNKNOWN &&
	       (owner.pid != thread->pid || owner.started != thread->started);
}

static struct vcpu_key key_of(const struct thread *thread, int32_t id, bool by_proxy)
{
	bool told = id != UNKNOWN_ID && (thread->pid != UNKNOWN_ID || by_proxy);

	return (struct vcpu_key){
		.started = thread->started,
		.pid = thread->pid,
		.id = id,
		.tid = told ? 0 : thread->tid,
	};
}

static struct known_vcpu *find_vcpu(const struct vcpu_table *table, const struct vcpu_key *key)
{
	struct known_vcpu *vcpu;

	HASH_FIND_BYHASHVALUE(hh, table->vcpus_by_key, key, sizeof(*key), hash_key(key), vcpu);
	return vcpu;
}

/* Where another has the key already, this one only reports its exits once more, under that key. */
static void set_key(struct vcpu_table *table, struct known_vcpu *vcpu, const struct thread *thread,
		    struct vcpu_key key)
{
	unhash_vcpu(table, vcpu);
	vcpu->key = key;
	vcpu->feed.id = key.id;
	free(vcpu->name);
	vcpu->name = thread->name ? xstrdup(thread->name) : NULL;
	if (find_vcpu(table, &key)) {
		vcpu->ended = true;
		memset(vcpu->feed.state.time_ns, 0, sizeof(vcpu->feed.state.time_ns));
		vcpu->is_duplicate = true;
		return;
	}
	HASH_ADD_BYHASHVALUE(hh, table->vcpus_by_key, key, sizeof(key), hash_key(&key), vcpu);
	vcpu->hashed = true;
}

static struct known_vcpu *vcpu_for_key(struct vcpu_table *table, const struct thread *thread,
				       struct vcpu_key key)
{
	struct known_vcpu *vcpu = find_vcpu(table, &key);

	if (vcpu)
		return vcpu;
	vcpu = xcalloc(1, sizeof(*vcpu));
	vcpu->tid = UNKNOWN_ID;
	vcpu->feed.scheduled_ns = thread->scheduled_ns;
	vcpu_begin(&vcpu->feed.state, table->run->start_ns, !vcpu->feed.scheduled_ns);
	if (table->blind_until_ns > table->run->start_ns)
		vcpu_lose(&vcpu->feed.state);
	DL_APPEND(table->vcpus, vcpu);
	set_key(table, vcpu, thread, key);
	return vcpu;
}

/* Asks only once, since some VMMs hand a vCPU from thread to thread all the time. */
static bool has_many_vms(const struct vcpu_table *table, struct thread *thread)
{
	struct thread_lookup *lookup = table->lookup;

	if (!thread->asked_for_vms && lookup && lookup->has_many_vms)
		thread->has_many_vms = lookup->has_many_vms(lookup, thread->pid);
	thread->asked_for_vms = true;
	return thread->has_many_vms;
}

/* One process can have several VMs, with the same ids. A vCPU changes threads only in the VMM. */
static bool is_taken(const struct vcpu_table *table, const struct vcpu_key *key,
		     struct thread *thread)
{
	const struct known_vcpu *vcpu = find_vcpu(table, key);
	const struct vcpu_state *state = vcpu ? &vcpu->feed.state : NULL;

	if (!vcpu || !vcpu->thread || vcpu->thread == thread)
		return false;
	if (has_many_vms(table, thread) && !vcpu_table_is_gone(table, vcpu))
		return true;
	return vcpu_is_placed(state) && (state->phase.place == PLACE_GUEST ||
					 (table->run->knows & KNOWS_VMM && !state->phase.in_vmm));
}

/* The thread runs the vCPU @id from now on; UNKNOWN_ID means the same one as before. */
static struct known_vcpu *attach(struct vcpu_table *table, struct thread *thread, int32_t id,
				 const struct event *event)
{
	struct known_vcpu *old = thread->vcpu, *vcpu;
	struct vcpu_key key;

	if (old && id == UNKNOWN_ID)
		id = old->key.id;
	key = key_of(thread, id, event->by_proxy);
	key.vm_number = old ? old->key.vm_number : 0;
	while (!event->by_proxy && event->kind != EVENT_CAUSE && is_taken(table, &key, thread))
		key.vm_number++;
	/* More is known of the same vCPU: its id, or its process. */
	if (old && (old->key.id == UNKNOWN_ID || old->key.id == id))
		set_key(table, old, thread, key);
	vcpu = vcpu_for_key(table, thread, key);
	if (old)
		old->thread = NULL;
	if (vcpu->thread)
		vcpu->thread->vcpu = NULL;
	vcpu->thread = thread;
	vcpu->tid = thread->tid;
	vcpu->feed.scheduled_ns = thread->scheduled_ns;
	vcpu->ended = false;
	thread->vcpu = vcpu;
	return vcpu;
}

/*
 * On POWER8 one thread enters and leaves for all the vCPUs of a core. It is taken for the vCPU's
 * own unless it is known to have another.
 */
static struct known_vcpu *proxied_vcpu(struct vcpu_table *table, struct thread *thread,
				       const struct event *event)
{
	int32_t own = thread->loaded_id;
	struct known_vcpu *vcpu;

	if (own == UNKNOWN_ID && thread->vcpu)
		own = thread->vcpu->key.id;
	if (own == event->vcpu_id)
		return attach(table, thread, own, event);
	vcpu = vcpu_for_key(table, thread, key_of(thread, event->vcpu_id, true));
	if (own == UNKNOWN_ID && !vcpu->thread)
		return attach(table, thread, event->vcpu_id, event);
	return vcpu;
}

/*
 * A VMM's main thread also loads vCPUs, to reset them. So a loaded id is believed only of a thread
 * that is in the middle of an exit, or goes on to enter.
 */
static void on_vcpu_id(struct vcpu_table *table, struct thread *thread, const struct event *event)
{
	const struct known_vcpu *vcpu = thread->vcpu;

	thread->loaded_id = event->vcpu_id;
	if (vcpu && vcpu->key.id == UNKNOWN_ID && !vcpu->feed.state.phase.in_vmm)
		attach(table, thread, event->vcpu_id, event);
}

/* The way for all but the common case. NULL if the event is about no vCPU that is known. */
static struct known_vcpu *resolve(struct vcpu_table *table, struct thread *thread,
				  const struct event *event)
{
	bool runs_vcpu = event->kind == EVENT_ENTRY || event->kind == EVENT_EXIT ||
			 (event->kind == EVENT_HALT_END && !thread->vcpu);
	int32_t id = event->vcpu_id;

	if (thread->pid == UNKNOWN_ID && event->pid != UNKNOWN_ID) {
		thread->pid = event->pid;
		if (thread->identified)
			identify(table, thread);
		if (thread->vcpu)
			attach(table, thread, UNKNOWN_ID, event);
	}
	if (event->kind == EVENT_VCPU_ID) {
		on_vcpu_id(table, thread, event);
		return NULL;
	}
	if (!runs_vcpu && id == UNKNOWN_ID)
		return thread->vcpu;
	if (!thread->identified)
		identify(table, thread);
	if (event->by_proxy && id != UNKNOWN_ID)
		return proxied_vcpu(table, thread, event);
	/* Without entry events, an exit is the first sign that the loaded vCPU ran. */
	if (id == UNKNOWN_ID)
		id = thread->loaded_id;
	thread->loaded_id = UNKNOWN_ID;
	if (thread->vcpu && (id == UNKNOWN_ID || id == thread->vcpu->key.id))
		return thread->vcpu;
	return attach(table, thread, id, event);
}

static bool back_after_long(const struct known_vcpu *vcpu, const struct event *event)
{
	const struct vcpu_state *state = &vcpu->feed.state;

	return state->phase.in_vmm && event->kind == EVENT_ENTRY &&
	       event->time_ns > state->exit.began_ns + RECHECK_NS;
}

/* Whether the event leaves the thread with the vCPU that it has. */
static inline bool tells_nothing_new(const struct thread *thread, const struct event *event)
{
	return thread->loaded_id == UNKNOWN_ID &&
	       (event->vcpu_id == UNKNOWN_ID || event->vcpu_id == thread->vcpu->key.id) &&
	       (event->pid == UNKNOWN_ID || thread->pid != UNKNOWN_ID);
}

struct known_vcpu *vcpu_table_resolve(struct vcpu_table *table, const struct event *event,
				      bool *is_settled)
{
	struct thread *thread = find_thread(table, event->tid);
	struct known_vcpu *vcpu;

	if (!thread)
		thread = new_thread(table, event->tid);
	if (thread->vcpu && back_after_long(thread->vcpu, event) && is_reborn(table, thread)) {
		int32_t loaded_id = thread->loaded_id;

		end_thread(table, thread);
		thread = new_thread(table, event->tid);
		thread->loaded_id = loaded_id;
	}
	thread->active = true;
	vcpu = thread->vcpu;
	if (!vcpu || event->kind == EVENT_VCPU_ID || !tells_nothing_new(thread, event))
		vcpu = resolve(table, thread, event);
	*is_settled = vcpu == thread->vcpu && thread->loaded_id == UNKNOWN_ID;
	return vcpu;
}

struct known_vcpu *vcpu_table_find(const struct vcpu_table *table, uint64_t tid)
{
	const struct thread *thread = find_thread(table, (int32_t)tid);

	return thread ? thread->vcpu : NULL;
}

void vcpu_table_remove(struct vcpu_table *table, struct known_vcpu *vcpu)
{
	struct thread *thread = vcpu->thread;

	free_vcpu(table, vcpu);
	if (thread)
		free_thread(table, thread);
}

void vcpu_table_prune(struct vcpu_table *table)
{
	struct thread *thread, *next_thread;

	HASH_ITER(hh, table->threads, thread, next_thread) {
		if (thread->vcpu || thread->active)
			thread->active = false;
		else
			free_thread(table, thread);
	}
}
