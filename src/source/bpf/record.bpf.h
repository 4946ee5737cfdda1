/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_RECORD_BPF_H
#define KVMTOP_SOURCE_BPF_RECORD_BPF_H

/*
 * Programs that read an event's record, by the offsets in its format. The verifier wants those
 * constant in the code, so a record is copied first.
 */

#include "source/bpf/tables.bpf.h"

/* A tracepoint program that returned 0 would hide the event from every perf on the host. */
#define PASS_ON 1

static __always_inline __u64 field_at(const __u64 *record, const volatile struct field *field)
{
	const void *at = (const char *)record + field->offset;

	switch (field->size) {
	case 1:
		return *(const __u8 *)at;
	case 2:
		return *(const __u16 *)at;
	case 4:
		return *(const __u32 *)at;
	case 8:
		return *(const __u64 *)at;
	}
	return 0;
}

/* Makes @call, in which field[0] and field[1] are the first two fields of @layout. */
#define RECORD_PROGRAM(name, event, layout, call)                                                  \
	SEC("tp/" event)                                                                           \
	int name(void *context)                                                                    \
	{                                                                                          \
		__u64 record[RECORD_MAX / 8], field[2] __attribute__((unused));                    \
                                                                                                   \
		if ((layout).size)                                                                 \
			bpf_probe_read_kernel(record, (layout).size, context);                     \
		field[0] = field_at(record, &(layout).fields[0]);                                  \
		field[1] = field_at(record, &(layout).fields[1]);                                  \
		call;                                                                              \
		return PASS_ON;                                                                    \
	}

/*
 * For an event that comes where its thread can be preempted: two programs, of which user space
 * loads one. The raw one is cheaper, and takes @first and @second from args[]. But since Linux 7.0
 * it can be preempted too, with its sheet half written, and until it goes on the kernel skips it
 * for all other threads on that CPU. A program on the record runs to its end on every kernel.
 */
#define TWIN_PROGRAMS(name, system, event, first, second, layout, call)                            \
	RECORD_PROGRAM(name##_r, system "/" event, layout, call)                                   \
	SEC("raw_tp/" event)                                                                       \
	int name(const __u64 *args)                                                                \
	{                                                                                          \
		const __u64 field[2] __attribute__((unused)) = { first, second };                  \
                                                                                                   \
		call;                                                                              \
		return 0;                                                                          \
	}

#endif
