// SPDX-License-Identifier: GPL-2.0-or-later
#include <stddef.h>

#include "vmm.h"

#define CORE_REG(name)                                                                             \
	(KVM_REG_RISCV | KVM_REG_SIZE_U64 | KVM_REG_RISCV_CORE | KVM_REG_RISCV_CORE_REG(name))

/* s2 counts; s3 and s4 point at the device and at the range of addresses. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".option push\n"
	".option norvc\n"
	".option norelax\n"
	".balign 4\n"
	".macro sbi_version\n"
	"	li	a7, 0x10\n"
	"	li	a6, 0\n"
	"	ecall\n"
	".endm\n"
	".macro again label\n"
	"	addi	s2, s2, -1\n"
	"	bnez	s2, \\label\n"
	"	j	.Ldone\n"
	".endm\n"
	LABEL(guest_start)
	LABEL(guest_rounds)
	"1:	sbi_version\n"
	"	sbi_version\n"
	"	sbi_version\n"
	"	sw	a1, 0(s3)\n"
	"	lw	a1, " STR(MMIO_READ - MMIO_SLOW) "(s3)\n"
	"	again	1b\n"
	LABEL(guest_hypercall)
	"1:	sbi_version\n"
	"	again	1b\n"
	LABEL(guest_spin)
	"1:	again	1b\n"
	LABEL(guest_halt)
	"1:	wfi\n"
	"	j	1b\n"
	LABEL(guest_held)
	"1:	sw	a1, 0(s3)\n"
	"	again	1b\n"
	LABEL(guest_addresses)
	"1:	sw	a1, 0(s4)\n"
	"	addi	s4, s4, 8\n"
	"	again	1b\n"
	".Ldone: sw	a1, " STR(MMIO_DONE - MMIO_SLOW) "(s3)\n"
	"	j	.Ldone\n"
	LABEL(guest_end)
	".option pop\n"
	".popsection\n");
/* clang-format on */

const char arch_default_ids[] = "3,9";

int arch_create_vm(int kvm, void *ram)
{
	(void)ram;
	return must_ioctl(kvm, KVM_CREATE_VM, 0);
}

void arch_setup_vcpu(int kvm, int vm, int vcpu, uint64_t pc, uint64_t count)
{
	struct kvm_mp_state state = { .mp_state = KVM_MP_STATE_RUNNABLE };

	(void)kvm;
	(void)vm;
	set_one_reg(vcpu, CORE_REG(regs.pc), pc);
	set_one_reg(vcpu, CORE_REG(regs.s2), count);
	set_one_reg(vcpu, CORE_REG(regs.s3), MMIO_SLOW);
	set_one_reg(vcpu, CORE_REG(regs.s4), MMIO_RANGE);
	/* All but the first vCPU are created powered off. */
	must_ioctl(vcpu, KVM_SET_MP_STATE, &state);
}

uint64_t arch_rounds_left(int vcpu)
{
	return get_one_reg(vcpu, CORE_REG(regs.s2));
}

enum exit_kind arch_handle_exit(struct kvm_run *run)
{
	(void)run;
	return EXIT_UNEXPECTED;
}
