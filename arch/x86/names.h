/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_ARCH_X86_NAMES_H
#define KVMTOP_ARCH_X86_NAMES_H

/* What the files of arch/x86 share. */

#include "arch/table.h"
#include "arch/x86/x86.h"

/* Whether the result of CPUID for @leaf depends on ECX. */
bool x86_leaf_has_subleaves(uint32_t leaf);

/* "EOI", for an offset into the APIC's page; NULL if there is no register by that name. */
const char *x86_apic_name(uint32_t offset);
void x86_msr_name(uint32_t msr, char name[EXIT_NAME_MAX]);
/* "PF"; NULL for a vector that is no exception. */
const char *x86_exception_name(uint64_t vector);

void x86_reason_name(uint32_t reason, char name[EXIT_NAME_MAX]);
void x86_cause_name(const struct exit_info *exit, char name[EXIT_NAME_MAX]);
const char *x86_explain(const char *reason, const char *cause);

#endif
