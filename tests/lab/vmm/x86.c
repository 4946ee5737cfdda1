// SPDX-License-Identifier: GPL-2.0-or-later
#include <stddef.h>

#include "vmm.h"

#define SLOW_PORT       0x3f8
#define PML4_BASE       0x1000
#define PDPT_BASE       0x2000
#define PD_BASE         0x3000
#define TSS_BASE        0xfffbd000
#define PTE_TABLE       0x23 /* present, writable, accessed */
#define PTE_2MB         0xe3 /* also dirty and large */
#define CR0_PE_ET_NE_PG 0x80000031
#define CR4_PAE         0x20
#define EFER_LME_LMA    0x500
#define RFLAGS_IF       0x202

/* r8 counts; r9 is set on AMD; rsi and rdi point at the device and at the range of addresses. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".macro again label\n"
	"	dec	%r8\n"
	"	jnz	\\label\n"
	"	jmp	.Lguest_done\n"
	".endm\n"
	LABEL(guest_start)
	LABEL(guest_rounds)
	"1:	.rept	3\n"
	"	xor	%eax, %eax\n"
	"	xor	%ecx, %ecx\n"
	"	cpuid\n"
	"	.endr\n"
	"	mov	$" STR(SLOW_PORT) ", %dx\n"
	"	out	%al, %dx\n"
	"	mov	" STR(MMIO_READ - MMIO_SLOW) "(%rsi), %eax\n"
	"	again	1b\n"
	LABEL(guest_hypercall)
	"	test	%r9, %r9\n"
	"	jnz	2f\n"
	"1:	mov	$1, %eax\n" /* KVM_HC_VAPIC_POLL_IRQ, which does nothing */
	"	vmcall\n"
	"	again	1b\n"
	"2:	mov	$1, %eax\n"
	"	vmmcall\n"
	"	again	2b\n"
	LABEL(guest_spin)
	"1:	again	1b\n"
	LABEL(guest_halt)
	"1:	hlt\n"
	"	jmp	1b\n"
	LABEL(guest_held)
	"	mov	$" STR(SLOW_PORT) ", %dx\n"
	"1:	out	%al, %dx\n"
	"	again	1b\n"
	LABEL(guest_addresses)
	"1:	mov	%eax, (%rdi)\n"
	"	add	$8, %rdi\n"
	"	again	1b\n"
	".Lguest_done: mov %eax, " STR(MMIO_DONE - MMIO_SLOW) "(%rsi)\n"
	"	jmp	.Lguest_done\n"
	LABEL(guest_end)
	".popsection\n");
/* clang-format on */

const char arch_default_ids[] = "3,9";

int arch_create_vm(int kvm, void *ram)
{
	int vm = must_ioctl(kvm, KVM_CREATE_VM, 0);
	uint64_t *word = ram;

	must_ioctl(vm, KVM_SET_TSS_ADDR, TSS_BASE);
	/* Only with the interrupt controller in the kernel does a vCPU halt there. */
	must_ioctl(vm, KVM_CREATE_IRQCHIP, 0);

	word[PML4_BASE / 8] = PDPT_BASE | PTE_TABLE;
	word[PDPT_BASE / 8] = PD_BASE | PTE_TABLE;
	for (uint64_t i = 0; i < 512; i++)
		word[PD_BASE / 8 + i] = i << 21 | PTE_2MB;
	return vm;
}

static void set_cpuid(int kvm, int vcpu)
{
	union {
		struct kvm_cpuid2 head;
		char room[sizeof(struct kvm_cpuid2) + 256 * sizeof(struct kvm_cpuid_entry2)];
	} cpuid = { .head.nent = 256 };

	must_ioctl(kvm, KVM_GET_SUPPORTED_CPUID, &cpuid);
	must_ioctl(vcpu, KVM_SET_CPUID2, &cpuid);
}

void arch_setup_vcpu(int kvm, int vm, int vcpu, uint64_t pc, uint64_t count)
{
	const struct kvm_segment code = {
		.limit = ~0U, .selector = 8, .type = 11, .present = 1, .s = 1, .l = 1, .g = 1
	};
	const struct kvm_segment data = {
		.limit = ~0U, .selector = 16, .type = 3, .present = 1, .s = 1, .db = 1, .g = 1
	};
	struct kvm_regs regs = {
		.rip = pc,
		/* No interrupt ever comes, but Bochs preempts only a guest that would take one. */
		.rflags = RFLAGS_IF,
		.r8 = count,
		.r9 = __builtin_cpu_is("amd"),
		.rsi = MMIO_SLOW,
		.rdi = MMIO_RANGE,
	};
	struct kvm_mp_state state = { .mp_state = KVM_MP_STATE_RUNNABLE };
	struct kvm_sregs sregs = { 0 };

	(void)vm;
	set_cpuid(kvm, vcpu);
	must_ioctl(vcpu, KVM_GET_SREGS, &sregs);
	sregs.cs = code;
	sregs.ds = sregs.es = sregs.fs = sregs.gs = sregs.ss = data;
	sregs.cr0 = CR0_PE_ET_NE_PG;
	sregs.cr3 = PML4_BASE;
	sregs.cr4 = CR4_PAE;
	sregs.efer = EFER_LME_LMA;
	must_ioctl(vcpu, KVM_SET_SREGS, &sregs);
	must_ioctl(vcpu, KVM_SET_REGS, &regs);
	must_ioctl(vcpu, KVM_SET_MP_STATE, &state);
}

uint64_t arch_rounds_left(int vcpu)
{
	struct kvm_regs regs = { 0 };

	must_ioctl(vcpu, KVM_GET_REGS, &regs);
	return regs.r8;
}

enum exit_kind arch_handle_exit(struct kvm_run *run)
{
	if (run->exit_reason == KVM_EXIT_IO && run->io.port == SLOW_PORT)
		return EXIT_SLOW;
	return EXIT_UNEXPECTED;
}
