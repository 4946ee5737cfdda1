/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the known-count VMM needs from each architecture. */
#ifndef LAB_VMM_H
#define LAB_VMM_H

#include <linux/kvm.h>
#include <stdbool.h>
#include <stdint.h>

/* The guest's physical addresses; plain numbers, since its assembly uses them too. */
#define RAM_SIZE   0x200000
#define CODE_BASE  0x10000
#define MMIO_SLOW  0x9000000 /* a write here holds the vCPU up in the VMM */
#define MMIO_READ  0x9000040
#define MMIO_DONE  0x9000080 /* a write here is the vCPU's last exit */
#define MMIO_RANGE 0x10000000

#define QUOTE(x)    #x
#define STR(x)      QUOTE(x)
#define LABEL(name) ".globl " #name "\n" #name ":\n"

/*
 * The guest: position-independent code with one entry point for each workload.
 * Each counts a register down to zero and then makes the last exit.
 */
extern const char guest_start[], guest_end[];
extern const char guest_rounds[], guest_hypercall[], guest_spin[], guest_halt[];
extern const char guest_held[], guest_addresses[];

enum exit_kind {
	EXIT_UNEXPECTED,
	EXIT_QUICK,
	EXIT_SLOW,
	EXIT_DONE,
};

extern const char arch_default_ids[];

/* Returns the VM's descriptor, and puts into @ram whatever the guest needs beside its code. */
int arch_create_vm(int kvm, void *ram);
/* Makes a new vCPU start at @pc with @count rounds to go. */
void arch_setup_vcpu(int kvm, int vm, int vcpu, uint64_t pc, uint64_t count);
uint64_t arch_rounds_left(int vcpu);
/* Answers an exit to user space other than MMIO. */
enum exit_kind arch_handle_exit(struct kvm_run *run);

/* An ioctl that ends the program if it fails. */
#define must_ioctl(fd, request, arg) named_ioctl(fd, request, (unsigned long)(arg), #request)
int named_ioctl(int fd, unsigned long request, unsigned long arg, const char *name);

void set_one_reg(int vcpu, uint64_t id, uint64_t value);
uint64_t get_one_reg(int vcpu, uint64_t id);

#endif
