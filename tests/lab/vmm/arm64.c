// SPDX-License-Identifier: GPL-2.0-or-later
#include <stddef.h>

#include "vmm.h"

#define CORE_REG(name)                                                                             \
	(KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE | KVM_REG_ARM_CORE_REG(name))
#define IPA_BITS 36

/* x19 counts; x20 and x21 point at the device and at the range of addresses. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".balign 4\n"
	".macro psci_version\n"
	"	mov	x0, #0x84000000\n"
	"	hvc	#0\n"
	".endm\n"
	".macro again, label\n"
	"	subs	x19, x19, #1\n"
	"	b.ne	\\label\n"
	"	b	.Ldone\n"
	".endm\n"
	LABEL(guest_start)
	LABEL(guest_rounds)
	"1:	psci_version\n"
	"	psci_version\n"
	"	psci_version\n"
	"	mrs	x1, id_aa64pfr0_el1\n"
	"	mrs	x1, id_aa64pfr0_el1\n"
	"	msr	oslar_el1, xzr\n"
	"	str	w1, [x20]\n"
	"	ldr	w1, [x20, #" STR(MMIO_READ - MMIO_SLOW) "]\n"
	"	again	1b\n"
	LABEL(guest_hypercall)
	"1:	psci_version\n"
	"	again	1b\n"
	LABEL(guest_spin)
	"1:	again	1b\n"
	LABEL(guest_halt)
	"1:	wfi\n"
	"	b	1b\n"
	LABEL(guest_held)
	"1:	str	w1, [x20]\n"
	"	again	1b\n"
	LABEL(guest_addresses)
	"1:	str	w1, [x21]\n"
	"	add	x21, x21, #8\n"
	"	again	1b\n"
	".Ldone: str	w1, [x20, #" STR(MMIO_DONE - MMIO_SLOW) "]\n"
	"	b	.Ldone\n"
	LABEL(guest_end)
	".popsection\n");
/* clang-format on */

const char arch_default_ids[] = "3,9";

int arch_create_vm(int kvm, void *ram)
{
	(void)ram;
	return must_ioctl(kvm, KVM_CREATE_VM, KVM_VM_TYPE_ARM_IPA_SIZE(IPA_BITS));
}

void arch_setup_vcpu(int kvm, int vm, int vcpu, uint64_t pc, uint64_t count)
{
	struct kvm_vcpu_init init = { 0 };

	(void)kvm;
	must_ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init);
	init.features[0] |= 1U << KVM_ARM_VCPU_PSCI_0_2;
	must_ioctl(vcpu, KVM_ARM_VCPU_INIT, &init);
	set_one_reg(vcpu, CORE_REG(regs.pc), pc);
	set_one_reg(vcpu, CORE_REG(regs.regs[19]), count);
	set_one_reg(vcpu, CORE_REG(regs.regs[20]), MMIO_SLOW);
	set_one_reg(vcpu, CORE_REG(regs.regs[21]), MMIO_RANGE);
}

uint64_t arch_rounds_left(int vcpu)
{
	return get_one_reg(vcpu, CORE_REG(regs.regs[19]));
}

enum exit_kind arch_handle_exit(struct kvm_run *run)
{
	(void)run;
	return EXIT_UNEXPECTED;
}
