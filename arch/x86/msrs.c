// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The names of model-specific registers, and of the APIC's. */

#include "arch/x86/names.h"

#define MSR_X2APIC 0x800

static const struct code_name apic_registers[] = {
	{ 0x020, "ID" },           { 0x030, "VERSION" },       { 0x080, "TPR" },
	{ 0x090, "APR" },          { 0x0a0, "PPR" },           { 0x0b0, "EOI" },
	{ 0x0d0, "LDR" },          { 0x0e0, "DFR" },           { 0x0f0, "SVR" },
	{ 0x100, "ISR0" },         { 0x110, "ISR1" },          { 0x120, "ISR2" },
	{ 0x130, "ISR3" },         { 0x140, "ISR4" },          { 0x150, "ISR5" },
	{ 0x160, "ISR6" },         { 0x170, "ISR7" },          { 0x180, "TMR0" },
	{ 0x190, "TMR1" },         { 0x1a0, "TMR2" },          { 0x1b0, "TMR3" },
	{ 0x1c0, "TMR4" },         { 0x1d0, "TMR5" },          { 0x1e0, "TMR6" },
	{ 0x1f0, "TMR7" },         { 0x200, "IRR0" },          { 0x210, "IRR1" },
	{ 0x220, "IRR2" },         { 0x230, "IRR3" },          { 0x240, "IRR4" },
	{ 0x250, "IRR5" },         { 0x260, "IRR6" },          { 0x270, "IRR7" },
	{ 0x280, "ESR" },          { 0x2f0, "LVT_CMCI" },      { 0x300, "ICR" },
	{ 0x310, "ICR2" },         { 0x320, "LVT_TIMER" },     { 0x330, "LVT_THERMAL" },
	{ 0x340, "LVT_PMI" },      { 0x350, "LVT_LINT0" },     { 0x360, "LVT_LINT1" },
	{ 0x370, "LVT_ERROR" },    { 0x380, "TIMER_INITIAL" }, { 0x390, "TIMER_CURRENT" },
	{ 0x3e0, "TIMER_DIVIDE" }, { 0x3f0, "SELF_IPI" },
};

static const struct code_name msrs[] = {
	{ 0x0, "IA32_P5_MC_ADDR" },
	{ 0x1, "IA32_P5_MC_TYPE" },
	{ 0x10, "IA32_TSC" },
	{ 0x11, "KVM_WALL_CLOCK" },
	{ 0x12, "KVM_SYSTEM_TIME" },
	{ 0x17, "IA32_PLATFORM_ID" },
	{ 0x1b, "IA32_APIC_BASE" },
	{ 0x33, "TEST_CTRL" },
	{ 0x34, "SMI_COUNT" },
	{ 0x3a, "IA32_FEAT_CTL" },
	{ 0x3b, "IA32_TSC_ADJUST" },
	{ 0x48, "IA32_SPEC_CTRL" },
	{ 0x49, "IA32_PRED_CMD" },
	{ 0x4e, "PPIN_CTL" },
	{ 0x79, "IA32_UCODE_WRITE" },
	{ 0x8b, "IA32_UCODE_REV" },
	{ 0x9e, "IA32_SMBASE" },
	{ 0xce, "PLATFORM_INFO" },
	{ 0xcf, "IA32_CORE_CAPS" },
	{ 0xe1, "IA32_UMWAIT_CONTROL" },
	{ 0xe2, "PKG_CST_CONFIG_CONTROL" },
	{ 0xe7, "IA32_MPERF" },
	{ 0xe8, "IA32_APERF" },
	{ 0xfe, "IA32_MTRRCAP" },
	{ 0x10a, "IA32_ARCH_CAPABILITIES" },
	{ 0x10b, "IA32_FLUSH_CMD" },
	{ 0x10f, "TSX_FORCE_ABORT" },
	{ 0x122, "IA32_TSX_CTRL" },
	{ 0x123, "IA32_MCU_OPT_CTRL" },
	{ 0x140, "MISC_FEATURES_ENABLES" },
	{ 0x174, "IA32_SYSENTER_CS" },
	{ 0x175, "IA32_SYSENTER_ESP" },
	{ 0x176, "IA32_SYSENTER_EIP" },
	{ 0x179, "IA32_MCG_CAP" },
	{ 0x17a, "IA32_MCG_STATUS" },
	{ 0x17b, "IA32_MCG_CTL" },
	{ 0x198, "IA32_PERF_STATUS" },
	{ 0x199, "IA32_PERF_CTL" },
	{ 0x19c, "IA32_THERM_STATUS" },
	{ 0x1a0, "IA32_MISC_ENABLE" },
	{ 0x1a2, "TEMPERATURE_TARGET" },
	{ 0x1a6, "OFFCORE_RSP_0" },
	{ 0x1a7, "OFFCORE_RSP_1" },
	{ 0x1ad, "TURBO_RATIO_LIMIT" },
	{ 0x1b0, "IA32_ENERGY_PERF_BIAS" },
	{ 0x1c4, "IA32_XFD" },
	{ 0x1c5, "IA32_XFD_ERR" },
	{ 0x1c8, "LBR_SELECT" },
	{ 0x1c9, "LBR_TOS" },
	{ 0x1d9, "IA32_DEBUGCTL" },
	{ 0x1fc, "IA32_POWER_CTL" },
	{ 0x250, "IA32_MTRR_FIX64K_00000" },
	{ 0x258, "IA32_MTRR_FIX16K_80000" },
	{ 0x259, "IA32_MTRR_FIX16K_A0000" },
	{ 0x268, "IA32_MTRR_FIX4K_C0000" },
	{ 0x269, "IA32_MTRR_FIX4K_C8000" },
	{ 0x26a, "IA32_MTRR_FIX4K_D0000" },
	{ 0x26b, "IA32_MTRR_FIX4K_D8000" },
	{ 0x26c, "IA32_MTRR_FIX4K_E0000" },
	{ 0x26d, "IA32_MTRR_FIX4K_E8000" },
	{ 0x26e, "IA32_MTRR_FIX4K_F0000" },
	{ 0x26f, "IA32_MTRR_FIX4K_F8000" },
	{ 0x277, "IA32_PAT" },
	{ 0x2ff, "IA32_MTRR_DEF_TYPE" },
	{ 0x345, "IA32_PERF_CAPABILITIES" },
	{ 0x38d, "IA32_FIXED_CTR_CTRL" },
	{ 0x38e, "IA32_PERF_GLOBAL_STATUS" },
	{ 0x38f, "IA32_PERF_GLOBAL_CTRL" },
	{ 0x390, "IA32_PERF_GLOBAL_OVF_CTRL" },
	{ 0x3f1, "IA32_PEBS_ENABLE" },
	{ 0x480, "IA32_VMX_BASIC" },
	{ 0x481, "IA32_VMX_PINBASED_CTLS" },
	{ 0x482, "IA32_VMX_PROCBASED_CTLS" },
	{ 0x483, "IA32_VMX_EXIT_CTLS" },
	{ 0x484, "IA32_VMX_ENTRY_CTLS" },
	{ 0x485, "IA32_VMX_MISC" },
	{ 0x486, "IA32_VMX_CR0_FIXED0" },
	{ 0x487, "IA32_VMX_CR0_FIXED1" },
	{ 0x488, "IA32_VMX_CR4_FIXED0" },
	{ 0x489, "IA32_VMX_CR4_FIXED1" },
	{ 0x48a, "IA32_VMX_VMCS_ENUM" },
	{ 0x48b, "IA32_VMX_PROCBASED_CTLS2" },
	{ 0x48c, "IA32_VMX_EPT_VPID_CAP" },
	{ 0x48d, "IA32_VMX_TRUE_PINBASED_CTLS" },
	{ 0x48e, "IA32_VMX_TRUE_PROCBASED_CTLS" },
	{ 0x48f, "IA32_VMX_TRUE_EXIT_CTLS" },
	{ 0x490, "IA32_VMX_TRUE_ENTRY_CTLS" },
	{ 0x491, "IA32_VMX_VMFUNC" },
	{ 0x4d0, "IA32_MCG_EXT_CTL" },
	{ 0x570, "IA32_RTIT_CTL" },
	{ 0x600, "IA32_DS_AREA" },
	{ 0x606, "RAPL_POWER_UNIT" },
	{ 0x611, "PKG_ENERGY_STATUS" },
	{ 0x619, "DRAM_ENERGY_STATUS" },
	{ 0x639, "PP0_ENERGY_STATUS" },
	{ 0x641, "PP1_ENERGY_STATUS" },
	{ 0x64d, "PLATFORM_ENERGY_STATUS" },
	{ 0x6a0, "IA32_U_CET" },
	{ 0x6a2, "IA32_S_CET" },
	{ 0x6e0, "IA32_TSC_DEADLINE" },
	{ 0x6e1, "IA32_PKRS" },
	{ 0x770, "IA32_PM_ENABLE" },
	{ 0x774, "IA32_HWP_REQUEST" },
	{ 0xd90, "IA32_BNDCFGS" },
	{ 0xda0, "IA32_XSS" },
	{ 0x40000000, "HV_GUEST_OS_ID" },
	{ 0x40000001, "HV_HYPERCALL" },
	{ 0x40000002, "HV_VP_INDEX" },
	{ 0x40000003, "HV_RESET" },
	{ 0x40000010, "HV_VP_RUNTIME" },
	{ 0x40000020, "HV_TIME_REF_COUNT" },
	{ 0x40000021, "HV_REFERENCE_TSC" },
	{ 0x40000022, "HV_TSC_FREQUENCY" },
	{ 0x40000023, "HV_APIC_FREQUENCY" },
	{ 0x40000070, "HV_EOI" },
	{ 0x40000071, "HV_ICR" },
	{ 0x40000072, "HV_TPR" },
	{ 0x40000073, "HV_VP_ASSIST_PAGE" },
	{ 0x40000080, "HV_SCONTROL" },
	{ 0x40000081, "HV_SVERSION" },
	{ 0x40000082, "HV_SIEFP" },
	{ 0x40000083, "HV_SIMP" },
	{ 0x40000084, "HV_EOM" },
	{ 0x400000f0, "HV_GUEST_IDLE" },
	{ 0x4b564d00, "KVM_WALL_CLOCK_NEW" },
	{ 0x4b564d01, "KVM_SYSTEM_TIME_NEW" },
	{ 0x4b564d02, "KVM_ASYNC_PF_EN" },
	{ 0x4b564d03, "KVM_STEAL_TIME" },
	{ 0x4b564d04, "KVM_PV_EOI_EN" },
	{ 0x4b564d05, "KVM_POLL_CONTROL" },
	{ 0x4b564d06, "KVM_ASYNC_PF_INT" },
	{ 0x4b564d07, "KVM_ASYNC_PF_ACK" },
	{ 0x4b564d08, "KVM_MIGRATION_CONTROL" },
	{ 0xc0000080, "EFER" },
	{ 0xc0000081, "STAR" },
	{ 0xc0000082, "LSTAR" },
	{ 0xc0000083, "CSTAR" },
	{ 0xc0000084, "SYSCALL_MASK" },
	{ 0xc0000100, "FS_BASE" },
	{ 0xc0000101, "GS_BASE" },
	{ 0xc0000102, "KERNEL_GS_BASE" },
	{ 0xc0000103, "TSC_AUX" },
	{ 0xc0000104, "AMD_TSC_RATIO" },
	{ 0xc0000300, "AMD_PERF_GLOBAL_STATUS" },
	{ 0xc0000301, "AMD_PERF_GLOBAL_CTL" },
	{ 0xc0000302, "AMD_PERF_GLOBAL_STATUS_CLR" },
	{ 0xc0010010, "AMD_SYSCFG" },
	{ 0xc0010015, "AMD_HWCR" },
	{ 0xc001001f, "AMD_NB_CFG" },
	{ 0xc0010055, "AMD_INT_PENDING_MSG" },
	{ 0xc0010058, "AMD_MMIO_CONF_BASE" },
	{ 0xc0010112, "AMD_TSEG_ADDR" },
	{ 0xc0010113, "AMD_TSEG_MASK" },
	{ 0xc0010114, "AMD_VM_CR" },
	{ 0xc0010117, "AMD_VM_HSAVE_PA" },
	{ 0xc001011f, "AMD_VIRT_SPEC_CTRL" },
	{ 0xc0010130, "AMD_SEV_ES_GHCB" },
	{ 0xc0010131, "AMD_SEV" },
	{ 0xc0010140, "AMD_OSVW_ID_LENGTH" },
	{ 0xc0010141, "AMD_OSVW_STATUS" },
	{ 0xc0011020, "AMD_LS_CFG" },
	{ 0xc0011022, "AMD_DC_CFG" },
	{ 0xc0011029, "AMD_DE_CFG" },
};

/* Numbered registers, @step apart. */
static const struct family {
	uint32_t first, count, step;
	const char *prefix, *suffix;
} families[] = {
	{ 0xc1, 8, 1, "IA32_PMC", "" },
	{ 0x186, 8, 1, "IA32_PERFEVTSEL", "" },
	{ 0x200, 10, 2, "IA32_MTRR_PHYSBASE", "" },
	{ 0x201, 10, 2, "IA32_MTRR_PHYSMASK", "" },
	{ 0x280, 32, 1, "IA32_MC", "_CTL2" },
	{ 0x309, 4, 1, "IA32_FIXED_CTR", "" },
	{ 0x400, 32, 4, "IA32_MC", "_CTL" },
	{ 0x401, 32, 4, "IA32_MC", "_STATUS" },
	{ 0x402, 32, 4, "IA32_MC", "_ADDR" },
	{ 0x403, 32, 4, "IA32_MC", "_MISC" },
	{ 0x4c1, 8, 1, "IA32_A_PMC", "" },
	{ 0x40000090, 16, 1, "HV_SINT", "" },
	{ 0x400000b0, 4, 2, "HV_STIMER", "_CONFIG" },
	{ 0x400000b1, 4, 2, "HV_STIMER", "_COUNT" },
	{ 0xc0010000, 4, 1, "AMD_K7_EVNTSEL", "" },
	{ 0xc0010004, 4, 1, "AMD_K7_PERFCTR", "" },
	{ 0xc0010200, 6, 2, "AMD_PERF_CTL", "" },
	{ 0xc0010201, 6, 2, "AMD_PERF_CTR", "" },
};

const char *x86_apic_name(uint32_t offset)
{
	return CODE_NAME(apic_registers, offset);
}

static bool family_name(uint32_t msr, char name[EXIT_NAME_MAX])
{
	for (const struct family *f = families; f < families + ARRAY_SIZE(families); f++) {
		uint32_t distance = msr - f->first;

		if (distance % f->step == 0 && distance / f->step < f->count) {
			name_set(name, "%s%u%s", f->prefix, distance / f->step, f->suffix);
			return true;
		}
	}
	return false;
}

void x86_msr_name(uint32_t msr, char name[EXIT_NAME_MAX])
{
	const char *known = CODE_NAME(msrs, msr);
	const char *apic = (msr & ~0xffu) == MSR_X2APIC ? x86_apic_name((msr & 0xff) << 4) : NULL;

	if (known)
		name_set(name, "%s", known);
	else if (apic)
		name_set(name, "X2APIC_%s", apic);
	else if (!family_name(msr, name))
		name_set(name, "MSR 0x%x", msr);
}
