// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "source/bpf/slot_reader.h"

_Static_assert(SLOT_SLOWEST == SLOW_MAX, "the programs send all the slow exits that are kept");

/* What user space keeps of a slot that is in use. */
struct known_slot {
	struct slot *slot;
	uint32_t number;
	struct vcpu_identity identity;
	bool has_vm_number;
	bool retires;                      /* at the end of this cut */
	bool placed;                       /* a side has given the state */
	uint32_t settled_epoch;            /* no program is at work in an earlier one */
	struct vcpu_state state;           /* at the last edge */
	struct vcpu_interval intervals[2]; /* as the sides */
	struct last_exits past;
	struct last_exits *early; /* for each side, those from before it had a block; or NULL */
	struct known_slot *prev, *next;
};

struct slot_reader {
	struct thread_lookup *lookup;
	struct slot_memory *memory;
	struct run_context run;
	uint32_t epoch; /* the first that is not yet cut */
	struct known_slot *known, **by_number;
	uint32_t nr_adopted; /* ever */
	bool was_crowded;
	struct hist hist;
};

struct slot_reader *slot_reader_new(const struct source_config *config,
				    const struct exit_names *names, struct slot_memory *memory,
				    uint64_t start_ns, uint64_t poll_limit_ns)
{
	struct slot_reader *reader = xcalloc(1, sizeof(*reader));
	bool timed = config->detail >= DETAIL_TIMES;

	reader->lookup = config->lookup;
	reader->memory = memory;
	reader->by_number = xcalloc(memory->nr_slots, sizeof(*reader->by_number));
	reader->run = (struct run_context){
		.names = names,
		.detail = config->detail,
		.timed = timed,
		.knows_poll = timed,
		.knows = (timed ? KNOWS_VMM : 0) |
			 (config->detail >= DETAIL_CAUSES ? KNOWS_WAIT : 0),
		.is_live = config->lookup && config->lookup->is_alive,
		.follows = config->follow_pid != 0,
		.slower_than_ns = config->slower_than_ns,
		.origin_ns = start_ns,
		.start_ns = start_ns,
		.cpus = memory->cpus,
		.nr_cpus = memory->nr_cpus,
	};
	reader->epoch = 1;
	memory->control->poll_limit_ns = poll_limit_ns;
	slot_reader_turn(reader, start_ns);
	return reader;
}

static void forget(struct slot_reader *reader, struct known_slot *known)
{
	reader->by_number[known->number] = NULL;
	DL_DELETE(reader->known, known);
	vcpu_interval_release(&known->intervals[0]);
	vcpu_interval_release(&known->intervals[1]);
	free(known->identity.name);
	free(known->early);
	free(known);
}

void slot_reader_free(struct slot_reader *reader)
{
	struct known_slot *known, *next;

	if (!reader)
		return;
	DL_FOREACH_SAFE(reader->known, known, next)
		forget(reader, known);
	hist_release(&reader->hist);
	block_source_release(&reader->run.blocks);
	free(reader->by_number);
	free(reader);
}

static struct known_slot *adopt(struct slot_reader *reader, uint32_t number)
{
	struct known_slot *known = reader->by_number[number];

	if (known)
		return known;
	known = reader->by_number[number] = xcalloc(1, sizeof(*known));
	known->slot = &reader->memory->slots[number];
	known->number = number;
	known->identity.started = UNKNOWN;
	DL_APPEND(reader->known, known);
	slot_memory_adopt(reader->memory, number);
	reader->nr_adopted++;
	return known;
}

/* The thread look-up hears of every thread. The first that it knows tells whose the vCPU is. */
static void set_thread(struct slot_reader *reader, struct known_slot *known, uint64_t pid_tgid)
{
	struct vcpu_identity *identity = &known->identity;
	struct thread_lookup *lookup = reader->lookup;
	struct owner owner;

	if (identity->tid == (int32_t)pid_tgid)
		return;
	identity->tid = (int32_t)pid_tgid;
	if (identity->started == UNKNOWN)
		identity->pid = pid_tgid >> 32;
	if (!lookup || !lookup->identify(lookup, identity->tid, pid_tgid >> 32, &owner) ||
	    identity->started != UNKNOWN)
		return;
	identity->pid = owner.pid;
	identity->started = owner.started;
	free(identity->name);
	identity->name = owner.name ? xstrdup(owner.name) : NULL;
}

static void take_command(struct slot_reader *reader, struct known_slot *known,
			 const struct command_message *message)
{
	struct thread_lookup *lookup = reader->lookup;
	const struct process_hint hint = { .pid = message->pid_tgid >> 32,
					   .cmdline = message->text,
					   .length = message->length };

	if (lookup && lookup->introduce)
		lookup->introduce(lookup, &hint);
	set_thread(reader, known, message->pid_tgid);
}

static void add_row(struct slot_reader *reader, struct count_table *table, const struct row *row)
{
	struct stats whole = row->stats, *stats = &whole;
	uint64_t unplaced = stats->timed;

	if (row->key.flags & KEY_HALT) {
		stats->halt_ns = stats->total_ns;
		stats->halt_wait_ns = stats->wait_ns;
	}
	for (unsigned int i = hist_bucket(stats->min_ns); i <= hist_bucket(stats->max_ns); i++) {
		hist_add(&reader->hist, i, row->hist[i]);
		unplaced -= row->hist[i];
	}
	/* In an interval of hours, the fullest bucket can pass 2^32. */
	if (unplaced)
		hist_add(&reader->hist, hist_bucket(stats->total_ns / stats->timed), unplaced);
	count_table_add(table, row->key, row->esr, stats, &reader->hist);
	hist_clear(&reader->hist);
	if (reader->run.detail >= DETAIL_CAUSES && row->pc != UNKNOWN)
		count_table_add_exits(table, DIM_PC, key_beside(&row->key, KIND_PC, row->pc),
				      stats->exits - row->other_pcs);
	/* Until a PC takes them back. */
	if (reader->run.detail >= DETAIL_CAUSES)
		count_table_add_exits(table, DIM_PC, key_beside(&row->key, KIND_OTHER, 0),
				      row->other_pcs);
	reader->was_crowded |= row->key.kind == KIND_OTHER;
}

void slot_reader_receive(void *context, const struct message_head *head)
{
	struct slot_reader *reader = context;
	struct known_slot *known = adopt(reader, head->slot);
	unsigned int side = max_u64(head->epoch, reader->epoch) & 1;
	struct vcpu_interval *interval = &known->intervals[side];
	const struct message *message = (const void *)head;

	switch ((enum message_type)head->type) {
	case MESSAGE_THREAD:
		set_thread(reader, known,
			   ((const struct thread_message *)(const void *)head)->pid_tgid);
		break;
	case MESSAGE_COMMAND:
		take_command(reader, known, (const void *)head);
		break;
	case MESSAGE_SLOW:
		records_add_slow(&interval->lists, &reader->run, &message->exit, message->value,
				 &message->holder);
		break;
	case MESSAGE_EARLY_EXIT:
		if (!known->early)
			known->early = xcalloc(2, sizeof(*known->early));
		last_exits_add(&known->early[side], &message->exit, message->value);
		/* fall through */
	case MESSAGE_EXIT:
		vcpu_interval_count(interval, &reader->run, &message->exit, message->value);
		break;
	case MESSAGE_INTERRUPT:
		count_table_add_exits(&interval->table, DIM_INTERRUPT, message->exit.key, 1);
		break;
	case MESSAGE_CPU:
		lists_add_cpu(&interval->lists,
			      &((const struct cpu_row *)(const void *)head)->share);
		break;
	case MESSAGE_ROW:
		add_row(reader, &interval->table, (const void *)head);
		break;
	}
}

void slot_reader_turn(struct slot_reader *reader, uint64_t edge_ns)
{
	struct control *control = reader->memory->control;
	uint32_t epoch = control->epoch + 1;

	control->edge_ns[epoch & 1] = edge_ns;
	__atomic_store_n(&control->epoch, epoch, __ATOMIC_SEQ_CST);
}

bool slot_reader_is_settled(struct slot_reader *reader)
{
	const struct slot_memory *memory = reader->memory;
	uint32_t epoch = memory->control->epoch;
	struct known_slot *known;
	bool settled = true;

	/* The ring may have had no room to tell of some. */
	for (uint32_t number = 1;
	     reader->nr_adopted != memory->control->slots_claimed && number < memory->nr_slots;
	     number++) {
		if (memory->slots[number].pid_tgid)
			adopt(reader, number);
	}
	DL_FOREACH(reader->known, known) {
		if (!__atomic_load_n(&known->slot->busy, __ATOMIC_ACQUIRE) ||
		    known->slot->sides[epoch & 1].epoch == epoch)
			known->settled_epoch = epoch;
		settled &= known->settled_epoch == epoch;
	}
	return settled;
}

static void take_pcs(struct count_table *table, struct counts *counts)
{
	for (size_t i = 0; i < SET_ROWS << PC_SET_BITS; i++) {
		const struct key_row *row = &counts->pcs[i / SET_ROWS][i % SET_ROWS];

		if (!row->count)
			continue;
		count_table_add_exits(table, DIM_PC, key_beside(&row->key, KIND_OTHER, 0),
				      -row->count);
		if (row->key.value != UNKNOWN)
			count_table_add_exits(table, DIM_PC, row->key, row->count);
	}
}

static void take_last(struct known_slot *known, struct last_exits *last)
{
	for (uint64_t i = last->count - min_u64(last->count, LAST_MAX); i < last->count; i++)
		known->past.exits[known->past.count++ % LAST_MAX] = last->exits[i % LAST_MAX];
	last->count = 0;
}

static void take_lists(struct vcpu_interval *interval, const struct counts *counts)
{
	memcpy(interval->holders, counts->holders, sizeof(interval->holders));
	for (size_t i = 0; i < CPU_ROWS; i++) {
		if (counts->cpus[i].head.type)
			lists_add_cpu(&interval->lists, &counts->cpus[i].share);
	}
	for (size_t i = 0; i < INTERRUPT_ROWS && counts->interrupts[i].count; i++)
		count_table_add_exits(&interval->table, DIM_INTERRUPT, counts->interrupts[i].key,
				      counts->interrupts[i].count);
}

static void take_counts(struct slot_reader *reader, struct known_slot *known, struct counts *counts)
{
	struct vcpu_interval *interval = &known->intervals[reader->epoch & 1];
	struct count_table *table = &interval->table;

	for (size_t i = 0; i < ARRAY_SIZE(counts->rows); i++) {
		struct row *row = &counts->rows[i];

		if (row->key.head == HEAD_UNUSED)
			continue;
		add_row(reader, table, row);
		memset(row->hist, 0, sizeof(row->hist));
		row_reset(row);
	}
	if (reader->run.detail >= DETAIL_CAUSES)
		take_pcs(table, counts);
	take_lists(interval, counts);
	take_last(known, &counts->last);
	memset(counts->pcs, 0, sizeof(*counts) - offsetof(struct counts, pcs));
}

/* Where the kernel's types do not tell a vCPU's VM, only a repeated id does. */
static bool is_of_other_vm(const struct slot *slot, const struct slot *other)
{
	return slot->kvm ? slot->kvm != other->kvm : slot->vcpu_id == other->vcpu_id;
}

static uint32_t choose_vm_number(const struct slot_reader *reader, const struct known_slot *known)
{
	const struct slot *slot = known->slot;
	const struct known_slot *other;
	uint32_t number = 0;

	DL_FOREACH(reader->known, other) {
		if (!other->has_vm_number || other->slot->retired ||
		    other->slot->born_ns != slot->born_ns ||
		    other->identity.pid != known->identity.pid)
			continue;
		if (is_of_other_vm(slot, other->slot))
			number = max_u64(number, other->identity.vm_number + 1);
		else if (slot->kvm)
			return other->identity.vm_number;
	}
	return number;
}

/* When the vCPU's last thread ended, or UNKNOWN. The programs see that only for the one it ran
 * last. */
static uint64_t end_of(const struct slot_reader *reader, const struct known_slot *known,
		       bool active, uint64_t edge_ns)
{
	const struct owner owner = { .pid = known->identity.pid,
				     .started = known->identity.started };
	const struct slot *slot = known->slot;

	if (__atomic_load_n(&slot->ended_pid_tgid, __ATOMIC_ACQUIRE) == slot->pid_tgid)
		return slot->ended_ns <= edge_ns ? slot->ended_ns : UNKNOWN;
	if (!active && !slot->runner && slot->sides[~reader->epoch & 1].epoch < reader->epoch &&
	    reader->run.is_live &&
	    !reader->lookup->is_alive(reader->lookup, known->identity.tid, &owner))
		return reader->run.start_ns;
	return UNKNOWN;
}

static void cut_slot(struct slot_reader *reader, struct known_slot *known, uint64_t edge_ns,
		     bool last, struct snapshot *snapshot)
{
	struct vcpu_interval *interval = &known->intervals[reader->epoch & 1];
	struct counts *counts = slot_memory_counts(reader->memory, known->number, reader->epoch);
	struct slot *slot = known->slot;
	const struct slot_side *side = &slot->sides[reader->epoch & 1];
	bool active = side->epoch == reader->epoch;
	uint64_t ended_ns;

	if (known->early)
		take_last(known, &known->early[reader->epoch & 1]);
	if (active) {
		known->state = side->state;
		known->placed = true;
		interval->slow_seen = side->slow_seen;
		if (counts)
			take_counts(reader, known, counts);
	} else if (slot->retired && slot->sides[~reader->epoch & 1].epoch < reader->epoch) {
		/* Had another thread been taking it over as it retired, that would show by now. */
		slot_memory_free(reader->memory, known->number);
		forget(reader, known);
		return;
	}
	if (!known->placed)
		return;
	set_thread(reader, known, slot->pid_tgid);
	known->identity.id = slot->vcpu_id;
	known->identity.knows_vm = slot->kvm;
	if (!known->has_vm_number && slot->vcpu_id != UNKNOWN_ID) {
		known->identity.vm_number = choose_vm_number(reader, known);
		known->has_vm_number = true;
	}
	ended_ns = end_of(reader, known, active, edge_ns);
	if (active || ended_ns > reader->run.start_ns || known->state.exits)
		vcpu_interval_finish(interval, &reader->run, &known->state, &known->past,
				     &known->identity, ended_ns, last, snapshot);
	known->retires = ended_ns != UNKNOWN;
}

void slot_reader_cut(struct slot_reader *reader, unsigned int extras, bool last,
		     struct snapshot *snapshot)
{
	const struct control *control = reader->memory->control;
	uint64_t edge_ns = control->edge_ns[~reader->epoch & 1];
	struct known_slot *known, *next;

	reader->run.poll_limit_ns = control->poll_limit_ns;
	reader->run.extras = extras;
	run_describe(&reader->run, edge_ns, snapshot);
	DL_FOREACH_SAFE(reader->known, known, next)
		cut_slot(reader, known, edge_ns, last, snapshot);
	DL_FOREACH(reader->known, known)
		known->slot->retired = known->retires;
	records_name_vms(snapshot);
	if (reader->was_crowded)
		snapshot_add_note(
			snapshot, "bpf-causes-full",
			_("Causes came faster than they could be read: some count as \"other\"."));
	reader->was_crowded = false;
	reader->run.start_ns = edge_ns;
	reader->epoch++;
}

uint64_t slot_reader_thread_exits(const struct slot_reader *reader, int32_t tid)
{
	const struct slot_memory *memory = reader->memory;
	const union bucket *bucket = &memory->control->threads[(uint32_t)tid % THREAD_BUCKETS];

	for (size_t i = 0; i < ARRAY_SIZE(bucket->slots); i++) {
		const struct slot *slot = &memory->slots[bucket->slots[i]];
		const struct slot_side *side = &slot->sides[reader->epoch & 1];

		if ((int32_t)slot->pid_tgid == tid && side->epoch == reader->epoch)
			return side->state.exits;
	}
	return 0;
}
