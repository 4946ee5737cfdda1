/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_ARCH_X86_X86_H
#define KVMTOP_ARCH_X86_X86_H

/* x86's reasons and causes, for a source that has the raw state instead of trace records. */

#include "arch/arch.h"

extern const struct arch arch_x86;

#define X86_ISA_VMX 1
#define X86_ISA_SVM 2

/* The reason of an SVM exit is its code. VMX's basic reasons go in a range that SVM leaves free. */
#define X86_VMX(code)      (0x56580000u | (code))
#define X86_IS_VMX(reason) (((reason)&0xffff0000u) == X86_VMX(0))

enum x86_reason {
	VMX_EXCEPTION_NMI = X86_VMX(0),
	VMX_EXTERNAL_INTERRUPT = X86_VMX(1),
	VMX_CPUID = X86_VMX(10),
	VMX_HLT = X86_VMX(12),
	VMX_VMCALL = X86_VMX(18),
	VMX_CR_ACCESS = X86_VMX(28),
	VMX_DR_ACCESS = X86_VMX(29),
	VMX_IO = X86_VMX(30),
	VMX_MSR_READ = X86_VMX(31),
	VMX_MSR_WRITE = X86_VMX(32),
	VMX_MWAIT = X86_VMX(36),
	VMX_APIC_ACCESS = X86_VMX(44),
	VMX_EOI_INDUCED = X86_VMX(45),
	VMX_EPT_VIOLATION = X86_VMX(48),
	VMX_EPT_MISCONFIG = X86_VMX(49),
	VMX_APIC_WRITE = X86_VMX(56),
	VMX_TDCALL = X86_VMX(77),
	VMX_MSR_READ_IMM = X86_VMX(84),
	VMX_MSR_WRITE_IMM = X86_VMX(85),
	SVM_PAGE_FAULT = 0x4e,
	SVM_CPUID = 0x72,
	SVM_HLT = 0x78,
	SVM_IO = 0x7b,
	SVM_MSR = 0x7c,
	SVM_VMMCALL = 0x81,
	SVM_MWAIT = 0x8b,
	SVM_MWAIT_ARMED = 0x8c,
	SVM_IDLE_HLT = 0xa6,
	SVM_NPF = 0x400,
	SVM_AVIC_ACCESS = 0x402,
	SVM_VMGEXIT = 0x403,
};

enum x86_cause {
	X86_CAUSE_PORT = 1,  /* the port; X86_WRITE for OUT */
	X86_CAUSE_MSR,       /* the MSR, and X86_WRITE */
	X86_CAUSE_CPUID,     /* the leaf, and from bit 32 the subleaf of a leaf that has them */
	X86_CAUSE_MMIO_READ, /* the guest physical address */
	X86_CAUSE_MMIO_WRITE,
	X86_CAUSE_FAULT,     /* X86_FAULT_ bits */
	X86_CAUSE_CR,        /* of the qualification: the register and the kind of access */
	X86_CAUSE_DR,        /* the register, and X86_WRITE */
	X86_CAUSE_APIC,      /* the register's offset, and X86_WRITE */
	X86_CAUSE_EXCEPTION, /* the vector */
	X86_CAUSE_VECTOR,    /* of an interrupt */
	X86_CAUSE_KVM_CALL,  /* the call's number */
	X86_CAUSE_HYPERV_CALL,
	X86_CAUSE_XEN_CALL,
	X86_CAUSE_VMGEXIT, /* the exit code that the guest asks for */
	X86_CAUSE_FAILED_ENTRY,
};

#define X86_WRITE (1ull << 32)

#define X86_FAULT_PRESENT 1
#define X86_FAULT_WRITE   2
#define X86_FAULT_FETCH   4

/*
 * Fills in @exit, all but pc, from kvm_exit's fields, of which the last three may be UNKNOWN. If it
 * is not settled, a companion's refine() may have more to say.
 */
void x86_exit_fill(struct exit_info *exit, uint32_t isa, uint32_t exit_reason, uint64_t info1,
		   uint64_t info2, uint64_t intr_info);

#endif
