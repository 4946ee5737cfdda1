/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_X86_BPF_H
#define KVMTOP_SOURCE_BPF_X86_BPF_H

/* x86's records have all that is needed, for VMX and SVM alike. */

#include "source/bpf/keys.h"
#include "source/bpf/record.bpf.h"
#include "source/bpf/track.bpf.h"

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

#define COMPANION(name, event, companion, first, second)                                           \
	TWIN_PROGRAMS(name, "kvm", event, first, second, settings.companions[(companion)-1],       \
		      refine(companion, field[0], field[1]))

COMPANION(kvmtop_msr, "kvm_msr", X86_KEY_MSR, args[0], args[1])
COMPANION(kvmtop_cpuid, "kvm_cpuid", X86_KEY_CPUID, args[0], args[1])
COMPANION(kvmtop_mmio, "kvm_mmio", X86_KEY_MMIO, args[0], args[2])
COMPANION(kvmtop_doorbell, "kvm_fast_mmio", X86_KEY_FAST_MMIO, args[0], 0)
COMPANION(kvmtop_call, "kvm_hypercall", X86_KEY_KVM_CALL, args[0], 0)
COMPANION(kvmtop_hv_call, "kvm_hv_hypercall", X86_KEY_HYPERV_CALL, args[0], 0)

/* Not all kernels pass these fields as the same plain arguments. */
RECORD_PROGRAM(kvmtop_xen_call, "kvm/kvm_xen_hypercall", settings.companions[X86_KEY_XEN_CALL - 1],
	       refine(X86_KEY_XEN_CALL, field[0], field[1]))
RECORD_PROGRAM(kvmtop_vmgexit, "kvm/kvm_vmgexit_enter", settings.companions[X86_KEY_VMGEXIT - 1],
	       refine(X86_KEY_VMGEXIT, field[0], field[1]))

#endif
