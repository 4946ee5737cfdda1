/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_ARCH_ARM64_NAMES_H
#define KVMTOP_ARCH_ARM64_NAMES_H

/* What the files of arch/arm64 share. */

#include "arch/arm64/arm64.h"
#include "arch/table.h"

/* Where the ISS of a register access has each part of the encoding. Bit 0 is set for a read. */
#define ISS_REGISTER(op0, op1, crn, crm, op2)                                                      \
	((op0) << 20 | (op2) << 17 | (op1) << 14 | (crn) << 10 | (crm) << 1)
#define ISS_REGISTER_MASK ISS_REGISTER(3, 7, 15, 15, 7)
/* The same for AArch32's 64-bit accesses. */
#define ISS_PAIR(opc1, crm) ((opc1) << 16 | (crm) << 1)
#define ISS_PAIR_MASK       ISS_PAIR(15, 15)

#define SMCCC_64BIT 0x40000000u

/* Each of these is NULL for a code that it does not know. */
const char *arm64_class_name(uint64_t class);
const char *arm64_call_name(uint32_t function);
const char *arm64_sysreg_find(uint32_t encoding);

/* "translation fault, level 2" */
void arm64_status_name(unsigned int status, char name[EXIT_NAME_MAX]);
/* The register, or the instruction, that a trap of @class with @iss is about. */
void arm64_register_name(unsigned int class, uint32_t iss, char name[EXIT_NAME_MAX]);

void arm64_reason_name(uint32_t reason, char name[EXIT_NAME_MAX]);
void arm64_cause_name(const struct exit_info *exit, char name[EXIT_NAME_MAX]);
const char *arm64_explain(const char *reason, const char *cause);
size_t arm64_syndrome(uint64_t esr, struct syndrome_field fields[SYNDROME_FIELDS_MAX]);

#endif
