// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>

#include "vmm.h"

#define H_GET_TERM_CHAR    0x54
#define H_PUT_TERM_CHAR    0x58
#define H_CEDE             0xe0
#define H_PROD             0xe8
#define H_DONE             0x7ff0 /* nobody's: the vCPU's last exit */
#define MSR_SF_ME_LE       0x8000000000001001ULL
#define DECREMENTER_VECTOR 0x900

/* r14 counts; r15 and r16 point at the device and at the range of addresses. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".balign 4\n"
	".macro hcall number\n"
	"	li	3, \\number\n"
	"	sc	1\n"
	".endm\n"
	".macro again label\n"
	"	addic.	14, 14, -1\n"
	"	bne	\\label\n"
	"	b	.Ldone\n"
	".endm\n"
	LABEL(guest_start)
	LABEL(guest_rounds)
	"1:	.rept	3\n"
	"	hcall	" STR(H_PUT_TERM_CHAR) "\n"
	"	.endr\n"
	"	hcall	" STR(H_GET_TERM_CHAR) "\n"
	"	again	1b\n"
	LABEL(guest_hypercall)
	"1:	li	4, -1\n" /* no such vCPU, which KVM answers by itself */
	"	hcall	" STR(H_PROD) "\n"
	"	again	1b\n"
	LABEL(guest_spin)
	"1:	again	1b\n"
	LABEL(guest_halt)
	"1:	hcall	" STR(H_CEDE) "\n"
	"	b	1b\n"
	LABEL(guest_held)
	"1:	stw	4, 0(15)\n"
	"	again	1b\n"
	LABEL(guest_addresses)
	"1:	stw	4, 0(16)\n"
	"	addi	16, 16, 8\n"
	"	again	1b\n"
	".Ldone: hcall	" STR(H_DONE) "\n"
	"	b	.Ldone\n"
	LABEL(guest_end)
	".popsection\n");
/* clang-format on */

const char arch_default_ids[] = "0,8";

int arch_create_vm(int kvm, void *ram)
{
	uint32_t *vector = (uint32_t *)ram + DECREMENTER_VECTOR / 4;

	/* Ceding enables interrupts, which arrive big-endian: wind the timer up and go back. */
	vector[0] = htobe32(0x3c007fff); /* lis r0, 0x7fff */
	vector[1] = htobe32(0x7c1603a6); /* mtdec r0 */
	vector[2] = htobe32(0x4c000024); /* rfid */
	return must_ioctl(kvm, KVM_CREATE_VM, KVM_VM_PPC_HV);
}

void arch_setup_vcpu(int kvm, int vm, int vcpu, uint64_t pc, uint64_t count)
{
	struct kvm_enable_cap papr = { .cap = KVM_CAP_PPC_PAPR };
	struct kvm_regs regs = {
		.pc = pc,
		.msr = MSR_SF_ME_LE,
		.gpr = { [14] = count, [15] = MMIO_SLOW, [16] = MMIO_RANGE },
	};

	(void)kvm;
	(void)vm;
	must_ioctl(vcpu, KVM_ENABLE_CAP, &papr);
	must_ioctl(vcpu, KVM_SET_REGS, &regs);
}

uint64_t arch_rounds_left(int vcpu)
{
	struct kvm_regs regs = { 0 };

	must_ioctl(vcpu, KVM_GET_REGS, &regs);
	return regs.gpr[14];
}

enum exit_kind arch_handle_exit(struct kvm_run *run)
{
	if (run->exit_reason != KVM_EXIT_PAPR_HCALL)
		return EXIT_UNEXPECTED;
	run->papr_hcall.ret = 0;
	switch (run->papr_hcall.nr) {
	case H_GET_TERM_CHAR:
	case H_PUT_TERM_CHAR:
		return EXIT_QUICK;
	case H_DONE:
		return EXIT_DONE;
	default:
		return EXIT_UNEXPECTED;
	}
}
