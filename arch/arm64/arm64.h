/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_ARCH_ARM64_ARM64_H
#define KVMTOP_ARCH_ARM64_ARM64_H

/* arm64's reasons and causes, for a source that has the raw state instead of trace records. */

#include "arch/arch.h"

extern const struct arch arch_arm64;

/* What the world switch returns, once bit 31 (a pending SError) is cleared. */
enum arm64_ret {
	ARM64_RET_IRQ = 0,
	ARM64_RET_SERROR = 1,
	ARM64_RET_TRAP = 2,
	ARM64_RET_IL = 3,
	ARM64_RET_HYP_GONE = 0xbadca11,
};

/* The reason of a trap is its exception class; that of any other exit is this bit and ret. */
#define ARM64_NOT_TRAP 0x80000000u

enum arm64_class {
	ARM64_EC_WFX = 0x01,
	ARM64_EC_CP15_32 = 0x03,
	ARM64_EC_CP15_64 = 0x04,
	ARM64_EC_CP14_MR = 0x05,
	ARM64_EC_CP14_LS = 0x06,
	ARM64_EC_CP10_ID = 0x08,
	ARM64_EC_CP14_64 = 0x0c,
	ARM64_EC_SVC32 = 0x11,
	ARM64_EC_HVC32 = 0x12,
	ARM64_EC_SMC32 = 0x13,
	ARM64_EC_SVC64 = 0x15,
	ARM64_EC_HVC64 = 0x16,
	ARM64_EC_SMC64 = 0x17,
	ARM64_EC_SYS64 = 0x18,
	ARM64_EC_IABT_LOW = 0x20,
	ARM64_EC_DABT_LOW = 0x24,
	ARM64_EC_DABT_CUR = 0x25,
	ARM64_EC_BKPT32 = 0x38,
	ARM64_EC_BRK64 = 0x3c,
};

enum arm64_cause {
	ARM64_CAUSE_REGISTER = 1, /* the ISS of a register access, less Rt, Rt2 and the condition */
	ARM64_CAUSE_FAULT,        /* of an abort's ISS: CM, S1PTW, WnR and the status */
	ARM64_CAUSE_MMIO_READ,    /* the guest physical address */
	ARM64_CAUSE_MMIO_WRITE,
	ARM64_CAUSE_MMIO_OPAQUE, /* the same, of an access that the ESR does not describe */
	ARM64_CAUSE_CALL,        /* the SMCCC function id */
	ARM64_CAUSE_WFX,         /* 1 for WFE */
	ARM64_CAUSE_ISS,         /* the whole ISS, of a class with no decoder */
};

/*
 * Fills in @exit, all but pc, from the raw @ret and the whole @esr, which counts only for a trap.
 * @x0 matters for HVC and SMC, and may be UNKNOWN. A data abort comes out as a memory fault that is
 * not settled, until arm64_exit_mmio() says otherwise. The causes are those that the tracepoints
 * give, wherever they give one.
 */
void arm64_exit_fill(struct exit_info *exit, uint32_t ret, uint64_t esr, uint64_t x0);

/* Turns a data abort into an MMIO access; it ignores any other exit. */
void arm64_exit_mmio(struct exit_info *exit, bool write, uint64_t address);

#endif
