/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_SHARED_H
#define KVMTOP_SOURCE_BPF_SHARED_H

/*
 * The memory that the BPF programs and user space share.
 *
 * Each vCPU has a slot, with its state, and a block, with its rows. A vCPU is in one place at a
 * time, so both have one writer and need no atomic operations, and no cache line is two vCPUs'.
 * Slots are small, and exist from the start. Blocks come and go in chunks, as vCPUs do; until a
 * vCPU has one, its exits go through the ring.
 *
 * Intervals are numbered by an epoch, and all that is counted exists twice, on two sides. The
 * programs write to the side that the epoch's low bit selects. To end an interval, user space
 * raises the epoch and waits until no slot is busy: the old side is then its own to read and clear.
 */

#include "arch/rules.h"
#include "core/last_exits.h"
#include "core/stats.h"
#include "core/vcpu.h"

#define CACHE_ALIGNED __attribute__((aligned(64)))

/* In the order of enum detail. */
enum {
	LEVEL_COUNTS,
	LEVEL_TIMES,
	LEVEL_CAUSES
};

enum message_type {
	MESSAGE_THREAD,     /* a struct thread_message: it runs a vCPU for the first time */
	MESSAGE_SLOW,       /* one of the vCPU's slowest exits so far; it is counted elsewhere */
	MESSAGE_EXIT,       /* an exit that is in no row */
	MESSAGE_EARLY_EXIT, /* the same, of a vCPU that has no block yet */
	MESSAGE_INTERRUPT,  /* only the key of its exit is set */
	MESSAGE_CPU,        /* a struct cpu_row, which has had to make room */
	MESSAGE_ROW,        /* a struct row, which has had to make room */
	MESSAGE_COMMAND,    /* a struct command_message, before a slot's first thread */
};

struct message_head {
	uint16_t type;
	uint16_t slot;
	uint32_t epoch;
};

struct thread_message {
	struct message_head head;
	uint64_t pid_tgid;
};

struct message {
	struct message_head head;
	uint64_t value; /* the exit's duration, or UNKNOWN */
	struct exit exit;
	struct holder holder; /* of a slow one */
};

struct cpu_row {
	struct message_head head;
	struct cpu_share share;
};

#define COMMAND_MAX 2048

/* The start of a VMM's command line, since a brief one is gone before /proc can be asked. */
struct command_message {
	struct message_head head;
	uint64_t pid_tgid;
	uint64_t length;
	char text[COMMAND_MAX];
};

/* A row holds durations of up to about a second. Longer ones go by the ring. */
#define ROW_NS_BITS 30
#define ROW_BUCKETS (4 * (ROW_NS_BITS - 1))
/* The head of the key of a row that is not in use. */
#define HEAD_UNUSED UNKNOWN

/* All the exits of one vCPU with one key, in one interval. Either all are halts, or none is. */
struct row {
	struct message_head head;
	struct key key;
	struct stats stats;
	uint64_t esr;
	uint64_t pc, other_pcs; /* that of its first exit, and how many had another */
	uint32_t hist[ROW_BUCKETS];
};

struct key_row {
	struct key key;
	uint64_t count;
};

/*
 * A key can be in any row of one set. Keys that find their set full hold a majority vote, so that
 * a hot one gets a row however late it comes, and a flood of unique ones displaces none.
 */
#define SET_ROWS     4
#define ROW_SET_BITS 3
#define PC_SET_BITS  5
#define KEY_ROWS     (SET_ROWS << ROW_SET_BITS)
#define REASON_ROWS  4

#define CPU_ROWS       16
#define INTERRUPT_ROWS 16

struct challenger {
	struct key key;
	uint32_t votes;
	uint32_t wins;
};

/* One side of a block. */
struct counts {
	/* The sets, and then rows by reason alone, for exits that fit into no set and no ring. */
	struct row rows[KEY_ROWS + REASON_ROWS];
	struct last_exits last;
	/* The rows' other PCs, as far as they find room. */
	struct key_row pcs[1 << PC_SET_BITS][SET_ROWS];
	struct challenger challengers[1 << ROW_SET_BITS];
	struct challenger pc_challengers[1 << PC_SET_BITS];
	struct holder_row holders[HOLDER_ROWS];
	struct cpu_row cpus[CPU_ROWS]; /* of the CPUs that it has left, by their low bits */
	struct key_row interrupts[INTERRUPT_ROWS]; /* the last is for all that find no room */
} CACHE_ALIGNED;

struct block {
	struct counts sides[2];
};

#define CHUNK_BLOCKS 16

#define SLOT_SLOWEST 10

struct slot_side {
	struct vcpu_state state;
	uint32_t epoch;
	uint32_t chunk, index;          /* where its counts are */
	uint16_t exits_sent, rows_sent; /* while the ring was crowded */
	uint64_t slower_than_ns;        /* as in the settings, but nearer */
	uint64_t slow_seen;
	uint64_t slowest_ns[SLOT_SLOWEST];
};

/* The programs claim a slot, and user space gives it back. Slot 0 is never used. */
struct slot {
	struct slot_side sides[2];
	uint32_t claims;
	uint32_t number;
	uint64_t pid_tgid; /* of the thread that last ran the vCPU */
	uint64_t runner;   /* the same while that thread is in KVM_RUN, else 0 */
	bool busy;         /* a program is at work on one of the sides */
	bool asleep;
	uint16_t awaited;     /* the CPU that counts it as a waiter, plus 1 */
	int32_t vcpu_id;      /* or UNKNOWN_ID */
	uint64_t vcpu;        /* its address in the kernel; see settings.notifier */
	uint64_t returned_ns; /* when that thread last left KVM_RUN, or 0 */
	uint64_t source;      /* where its exits are read, while that cannot change; else 0 */
	uint64_t kvm;         /* that of its VM, or 0 */
	/* The process's start, which tells it from the next with its pid. */
	uint64_t born_ns;
	/* A thread that has run the vCPU has ended. It may no longer be the last. */
	uint64_t ended_ns, ended_pid_tgid;
	bool retired; /* by user space: no other thread may take it over */
	bool hides_pc;
	union {
		uint64_t early_value[CAUSE_VALUES]; /* on x86 */
		struct {
			struct key key;
			uint64_t esr;
		} last_call; /* on arm64 */
	};
	struct interrupt_target interrupts;
} CACHE_ALIGNED;

#define SLOTS_MAX 16384

/* The numbers of up to four slots. They are hints: the slot itself tells whose it is. */
union bucket {
	uint16_t slots[4];
	uint32_t first; /* slots[0] as a key for the map; out of range while slots[1] is set */
	uint64_t any;
};

#define THREAD_BUCKETS 65536
#define VCPU_BUCKETS   16384
#define THREAD_IDS     (4 << 20)
#define CLAIM_ATTEMPTS 64

struct control {
	/* Written once in an interval, and read at every event. */
	uint32_t epoch;      /* 0 until counting starts */
	uint64_t edge_ns[2]; /* the start of each side's interval */
	uint64_t poll_limit_ns;

	/* Written by the programs, but seldom. */
	uint64_t lost CACHE_ALIGNED; /* exits that found no room, ever */
	uint64_t skipped;            /* exits for which the kernel ran no program, ever */
	uint64_t dropped;            /* interrupts, and shares of CPUs, that found no room, ever */
	uint32_t slots_claimed;      /* ever */
	uint32_t next_free;
	bool woken; /* user space, since it last read the ring */

	union bucket threads[THREAD_BUCKETS] CACHE_ALIGNED;
	union bucket vcpus[VCPU_BUCKETS];
	/* The slots that user space takes to be free, lowest first, and then zeros. */
	uint16_t free_slots[SLOTS_MAX + CLAIM_ATTEMPTS];
};

/* Where a member lies in a structure of the kernel's. */
struct field {
	uint32_t offset;
	uint32_t size; /* 0 if there is none */
};

/*
 * The verifier wants the offset of a record's field in the very instruction that loads it. A load
 * from this offset plus n, which no other has, stands for field n until user space rewrites it.
 */
#define FIELD_PLACEHOLDER (-0x8000)

/* A table gives a duration's bucket. Steps below TABLE_FIRST span several, and hold NO_BUCKET. */
#define TABLE_STEP_BITS 6
#define TABLE_STEPS     4096
#define TABLE_FIRST     4
#define NO_BUCKET       255

/* Constants to the verifier, which drops the code that they rule out. */
struct settings {
	uint64_t slower_than_ns;
	uint32_t level;
	uint32_t ring_bytes;
	bool follow;     /* only threads whose bits are set */
	bool exits_pair; /* an entry that follows an entry means that an exit was skipped */
	/* In struct kvm_vcpu. Without these, the notifier's address stands for the vCPU's. */
	struct field notifier, vcpu_id, kvm;
	struct {
		struct field esr, far, hpfar;
		struct field x0; /* none where it is stale at the exit */
	} arm64;
	struct {
		struct field is_protected, vmcb, may_nest;
		struct field code, rip; /* in the VMCB; the two infos follow the code */
		struct field pc;        /* in the vCPU, for the typed program */
	} svm;
	struct field x86_registers; /* none where events tell of CPUID and hypercalls */
	uint8_t buckets[TABLE_STEPS];
};

#endif
