/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_X86_BPF_H
#define KVMTOP_SOURCE_BPF_X86_BPF_H

/*
 * x86's records have all that is needed, for VMX and SVM alike. They are read by the offsets in
 * their formats. The verifier wants those constant in the code, so a record is copied first.
 */

#include "source/bpf/keys.h"
#include "source/bpf/track.bpf.h"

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

static __always_inline bool track_crossing(struct track *track, __s32 id, bool is_exit)
{
	return likely(track_current(track) && track->slot->vcpu_id == id) ||
	       track_number(track, adopt_wanted(id, is_exit));
}

SEC("tp/kvm/kvm_entry")
int kvmtop_entry(void *context)
{
	__u64 record[RECORD_MAX / 8];
	struct track track;

	bpf_probe_read_kernel(record, settings.x86.entry.size, context);
	if (!track_crossing(&track, field_at(record, &settings.x86.entry.fields[0]), false))
		return PASS_ON;
	on_entry(&track);
	track.slot->early_msr = 0;
	return PASS_ON;
}

SEC("tp/kvm/kvm_exit")
int kvmtop_exit(void *context)
{
	const volatile struct field *fields = settings.x86.exit.fields;
	__u64 record[RECORD_MAX / 8];
	struct exit_key key = {};
	struct sample *exit;
	struct track track;

	bpf_probe_read_kernel(record, settings.x86.exit.size, context);
	if (!track_crossing(&track, field_at(record, &fields[X86_VCPU_ID]), true))
		return PASS_ON;
	x86_key_reason(&key, field_at(record, &fields[X86_ISA]),
		       field_at(record, &fields[X86_EXIT_REASON]));
	if (settings.level == LEVEL_COUNTS) {
		on_counted_exit(&track, key.head);
		return PASS_ON;
	}
	exit = begin_exit(&track, field_at(record, &fields[X86_GUEST_RIP]));
	exit->key.head = key.head;
	exit->esr = NO_VALUE;
	if (settings.level >= LEVEL_CAUSES)
		x86_key_cause(&exit->key, field_at(record, &fields[X86_INFO1]),
			      field_at(record, &fields[X86_INFO2]),
			      field_at(record, &fields[X86_INTR_INFO]));
	if (track.slot->early_msr)
		x86_key_refine(&exit->key, X86_KEY_MSR, track.slot->early_msr - 1,
			       track.slot->early_ecx, 0, 0);
	track.slot->early_msr = 0;
	end_exit(&track);
	return PASS_ON;
}

static __always_inline void refine(__u8 companion, __u64 first, __u64 second)
{
	struct sample *exit;
	struct track track;

	if (!track_companion(&track))
		return;
	exit = &track.sheet->position.open;
	if (exit->epoch) {
		x86_key_refine(&exit->key, companion, first, second, settings.x86.subleaves[0],
			       settings.x86.subleaves[1]);
	} else if (companion == X86_KEY_MSR) {
		/* Up to Linux 6.1, SVM's fast path runs before kvm_exit. */
		track.slot->early_msr = 1 + first;
		track.slot->early_ecx = second;
	}
}

/*
 * Where all kernels pass a companion's fields as the same plain arguments, a raw tracepoint is
 * cheaper, and it detaches without waiting for grace periods.
 */
#define RAW_COMPANION(function, event, companion, first, second)                                   \
	SEC("raw_tp/" #event)                                                                      \
	int function(const __u64 *args)                                                            \
	{                                                                                          \
		refine(companion, first, second);                                                  \
		return 0;                                                                          \
	}

RAW_COMPANION(kvmtop_msr, kvm_msr, X86_KEY_MSR, args[0], args[1])
RAW_COMPANION(kvmtop_cpuid, kvm_cpuid, X86_KEY_CPUID, args[0], args[1])
RAW_COMPANION(kvmtop_mmio, kvm_mmio, X86_KEY_MMIO, args[0], args[2])
RAW_COMPANION(kvmtop_doorbell, kvm_fast_mmio, X86_KEY_FAST_MMIO, args[0], 0)
RAW_COMPANION(kvmtop_call, kvm_hypercall, X86_KEY_KVM_CALL, args[0], 0)
RAW_COMPANION(kvmtop_hv_call, kvm_hv_hypercall, X86_KEY_HYPERV_CALL, args[0], 0)

static __always_inline void refine_by_record(void *context, __u8 companion)
{
	const volatile struct record_layout *layout = &settings.x86.companions[companion - 1];
	__u64 record[RECORD_MAX / 8];

	bpf_probe_read_kernel(record, layout->size, context);
	refine(companion, field_at(record, &layout->fields[0]),
	       field_at(record, &layout->fields[1]));
}

SEC("tp/kvm/kvm_xen_hypercall")
int kvmtop_xen_call(void *context)
{
	refine_by_record(context, X86_KEY_XEN_CALL);
	return PASS_ON;
}

SEC("tp/kvm/kvm_vmgexit_enter")
int kvmtop_vmgexit(void *context)
{
	refine_by_record(context, X86_KEY_VMGEXIT);
	return PASS_ON;
}

#endif
