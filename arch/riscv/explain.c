// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* What the exits of riscv mean, and what usually helps. */

#include "arch/riscv/riscv.h"

#include "base/nls.h"

static const struct explanation explanations[] = {
	{ "*", "WFI", text_halt },
	{ "*", "WRS.NTO", text_spin },
	{ "*", "MMIO *", text_mmio },
	{ "*", "* seed", text_random },
	{ "*", "* cycle|* instret|* hpmcounter*|* scountovf", text_pmu },
	{ "*", "* time|* stimecmp", text_timer },
	{ "*", "* sireg|* siselect|* stop*", text_interrupt_controller },
	{ "IRQ_S_TIMER", NULL, text_host_timer },
	{ "IRQ_*", NULL, text_host_interrupt },
	{ "SUPERVISOR_SYSCALL", NULL, text_hypercall },
	{ "INST_GUEST_PAGE_FAULT", NULL, text_memory_fault },
	{ "*_GUEST_PAGE_FAULT", NULL, text_memory_or_mmio },
	{ "VIRTUAL_INST_FAULT", NULL, text_emulated },
	{ "BREAKPOINT", NULL, text_debug },
	{ "INST_ILLEGAL|*_MISALIGNED|*_ACCESS|*SYSCALL|*_PAGE_FAULT", NULL, text_guest_exception },
};

const char *riscv_explain(const char *reason, const char *cause)
{
	return explanation_find(explanations, ARRAY_SIZE(explanations), reason, cause);
}
