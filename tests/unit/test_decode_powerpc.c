// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* powerpc, from format text to snapshot, on synthetic data. */

#include "synthetic.h"

/* HV and PR, loaded together. */
static const struct format book3s[] = {
	{ "kvm_hv", "kvm_guest_enter", "vcpu_id:s4 pc:u8 pending_exceptions:u8 ceded:u1", NULL },
	{ "kvm_hv", "kvm_guest_exit", "vcpu_id:s4 trap:s4 pc:u8 msr:u8 ceded:u1",
	  "\"%s\", __print_symbolic(REC->trap, {0xc00, \"SYSCALL\"}, {0x1234, \"ONLY_HV\"})" },
	{ "kvm_hv", "kvm_hcall_enter", "vcpu_id:s4 req:u8 gpr4:u8", NULL },
	{ "kvm_hv", "kvm_hcall_exit", "vcpu_id:s4 ret:u8 hcall_rc:u8", NULL },
	{ "kvm_hv", "kvmppc_run_vcpu_enter", "vcpu_id:s4 tgid:s4", NULL },
	{ "kvm_hv", "kvmppc_vcore_blocked", "n_runnable:s4 runner_vcpu:s4 where:s4 tgid:s4", NULL },
	{ "kvm_pr", "kvm_book3s_reenter", "r:u4 pc:u8", NULL },
	{ "kvm_pr", "kvm_exit", "exit_nr:u4 pc:u8 msr:u8 dar:u8 srr1:u8 last_inst:u8", NULL },
	{ "kvm", "kvm_ppc_instr", "inst:u4 pc:u8 emulate:u4", NULL },
	COMMON_FORMATS,
};

/* A 32-bit kernel. */
static const struct format booke[] = {
	{ "kvm_booke", "kvm_exit", "exit_nr:u4 pc:u4 msr:u4 dar:u4 last_inst:u4", NULL },
	{ "kvm", "kvm_ppc_instr", "inst:u4 pc:u4 emulate:u4", NULL },
	COMMON_FORMATS,
};

TEST(an_hcall_lies_inside_its_exit)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "0 7 kvm_guest_enter vcpu_id=8\n"
			   "1000 7 kvm_guest_exit vcpu_id=8 trap=0xc00\n"
			   "1001 7 kvm_hcall_enter vcpu_id=8 req=0x58\n"
			   "1002 7 kvm_hcall_exit vcpu_id=8 ret=2 hcall_rc=-2\n"
			   "1003 7 kvm_userspace_exit reason=19\n"
			   "1004 7 kvmppc_run_vcpu_enter vcpu_id=8 tgid=5\n"
			   "1005 7 kvm_guest_enter vcpu_id=8\n",
		.report = "powerpc hv\n"
			  "8/7 SYSCALL 1 1 5\n"
			  "8/7 SYSCALL: H_PUT_TERM_CHAR 1 1 5\n",
	});
}

TEST(a_failed_hcall_is_a_cause_of_its_own)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "10 7 kvm_guest_exit trap=0xc00\n"
			   "11 7 kvm_hcall_enter req=8\n"
			   "12 7 kvm_hcall_exit\n"
			   "13 7 kvm_guest_enter\n"
			   "20 7 kvm_guest_exit trap=0xc00\n"
			   "21 7 kvm_hcall_enter req=8\n"
			   "22 7 kvm_hcall_exit hcall_rc=-6\n"
			   "24 7 kvm_guest_enter\n"
			   "30 7 kvm_guest_exit trap=0xc00\n"
			   "31 7 kvm_hcall_enter req=0x300\n"
			   "32 7 kvm_hcall_exit hcall_rc=-1\n"
			   "40 7 kvm_guest_exit trap=0xc00\n"
			   "41 7 kvm_hcall_enter req=0x7ff0\n"
			   "42 7 kvm_hcall_exit hcall_rc=-300\n"
			   "50 7 kvm_guest_exit trap=0xc00\n"
			   "51 7 kvm_hcall_enter req=0x100000008\n"
			   "52 7 kvm_hcall_exit ret=-4 hcall_rc=-2\n",
		.report = "powerpc hv\n"
			  "0/7 SYSCALL 5 2 7\n"
			  "0/7 SYSCALL: H_ENTER 1 1 3\n"
			  "0/7 SYSCALL: H_ENTER -> H_PTEG_FULL 1 1 4\n"
			  "0/7 SYSCALL: H_RANDOM -> H_HARDWARE 1 0 0\n"
			  "0/7 SYSCALL: hcall 0x100000008 1 0 0\n"
			  "0/7 SYSCALL: hcall 0x7ff0 -> -300 1 0 0\n",
	});
}

TEST(a_nested_guest_does_not_take_the_result)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "10 7 kvm_guest_exit trap=0xc00\n"
			   "11 7 kvm_hcall_enter req=0xf804\n"
			   "12 7 kvm_guest_enter\n"
			   "20 7 kvm_guest_exit trap=0xc00\n"
			   "21 7 kvm_hcall_exit hcall_rc=0xc00\n"
			   "23 7 kvm_guest_enter\n",
		.report = "powerpc hv\n"
			  "0/7 SYSCALL 2 2 5\n"
			  "0/7 SYSCALL: H_ENTER_NESTED 1 1 2\n",
	});
}

TEST(ceding_and_blocking_are_halts)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "10 7 kvm_guest_exit trap=0 ceded=1\n"
			   "20 7 kvm_guest_enter\n"
			   "30 7 kvm_guest_exit trap=0\n"
			   "31 7 kvm_guest_enter\n"
			   "40 7 kvm_guest_exit trap=0x980\n"
			   "41 7 kvmppc_vcore_blocked where=0\n"
			   "49 7 kvmppc_vcore_blocked where=1\n"
			   "50 7 kvm_guest_enter\n",
		.report = "powerpc hv\n"
			  "0/7 HV_DECREMENTER 1 1 10 halt\n"
			  "0/7 RETURN_TO_HOST 2 2 11 halt\n"
			  "0/7 RETURN_TO_HOST: H_CEDE 1 1 10 halt\n",
	});
}

TEST(a_missing_flag_is_no_halt)
{
	play(&(struct scenario){
		.formats = book3s,
		.without = "ceded",
		.warning = "kvm_guest_exit.ceded",
		.records = "10 7 kvm_guest_exit trap=0\n"
			   "20 7 kvm_guest_enter\n",
		.report = "powerpc hv\n"
			  "0/7 RETURN_TO_HOST 1 1 10\n",
	});
}

TEST(power8_pairs_by_vcpu_and_not_by_thread)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "1 7 kvmppc_run_vcpu_enter vcpu_id=0 tgid=5\n"
			   "2 8 kvmppc_run_vcpu_enter vcpu_id=1 tgid=5\n"
			   "3 7 kvm_guest_enter vcpu_id=0\n"
			   "4 7 kvm_guest_enter vcpu_id=1\n"
			   "10 7 kvm_guest_exit vcpu_id=0 trap=0x980\n"
			   "11 7 kvm_guest_exit vcpu_id=1 trap=0xc00\n"
			   "12 8 kvm_hcall_enter vcpu_id=1 req=0x20\n"
			   "13 8 kvm_hcall_exit vcpu_id=1\n"
			   "14 8 kvmppc_run_vcpu_enter vcpu_id=1 tgid=5\n"
			   "15 8 kvm_guest_enter vcpu_id=1\n"
			   "17 8 kvm_guest_enter vcpu_id=0\n",
		.report = "powerpc hv\n"
			  "0/7 HV_DECREMENTER 1 1 7\n"
			  "1/8 SYSCALL 1 1 4\n"
			  "1/8 SYSCALL: H_PUT_TCE 1 1 4\n",
	});
}

TEST(traps_that_the_format_lacks_have_names)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "10 7 kvm_guest_exit trap=0xe60\n"
			   "11 7 kvm_guest_exit trap=0xe80\n"
			   "12 7 kvm_guest_exit trap=0xea0\n",
		.report = "powerpc hv\n"
			  "0/7 HMI 1 0 0\n"
			  "0/7 H_DOORBELL 1 0 0\n"
			  "0/7 H_VIRT 1 0 0\n",
	});
}

TEST(hv_and_pr_keep_their_own_codes)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "10 7 kvm_guest_exit trap=0x1234\n"
			   "11 7 kvm_guest_exit trap=-1\n"
			   "12 7 kvm_guest_exit trap=0x700\n"
			   "13 7 kvm_ppc_instr inst=0x7c6000a6\n"
			   "20 9 kvm_pr:kvm_exit exit_nr=0x1234\n",
		.report = "powerpc pr\n"
			  "0/7 ONLY_HV 1 0 0\n"
			  "0/7 PROGRAM 1 0 0\n"
			  "0/7 TRAP_0xffffff 1 0 0\n"
			  "-1/9 TRAP_0x1234 1 0 0\n",
	});
}

TEST(pr_has_no_entry_after_the_vmm)
{
	play(&(struct scenario){
		.formats = book3s,
		.records = "0 9 kvm_book3s_reenter\n"
			   "1000 9 kvm_pr:kvm_exit exit_nr=0x700\n"
			   "1001 9 kvm_ppc_instr inst=0x7c7603a6\n"
			   "1005 9 kvm_book3s_reenter r=1\n"
			   "1010 9 kvm_pr:kvm_exit exit_nr=0x700\n"
			   "1011 9 kvm_ppc_instr inst=0x7c9603a6\n"
			   "1012 9 kvm_book3s_reenter\n"
			   "1020 9 kvm_pr:kvm_exit exit_nr=0xc00\n"
			   "1021 9 kvm_book3s_reenter r=2\n"
			   "1022 9 kvm_userspace_exit reason=19\n"
			   "1030 9 kvm_pr:kvm_exit exit_nr=0x900\n",
		.report = "powerpc pr\n"
			  "-1/9 DECREMENTER 1 0 0\n"
			  "-1/9 PROGRAM 2 2 7\n"
			  "-1/9 PROGRAM: write SPR 22 2 2 7\n"
			  "-1/9 SYSCALL 1 0 0\n",
	});
}

TEST(booke_counts_without_durations)
{
	play(&(struct scenario){
		.formats = booke,
		.records = "10 7 kvm_exit exit_nr=13\n"
			   "20 7 kvm_exit exit_nr=41\n"
			   "21 7 kvm_ppc_instr inst=0x7c0007a4\n"
			   "22 7 kvm_halt_poll_ns vcpu_id=2\n"
			   "30 7 kvm_exit exit_nr=999\n"
			   "40 7 kvm_exit exit_nr=0\n",
		.report = "powerpc booke\n"
			  "2/7 CRITICAL 1 0 0\n"
			  "2/7 DTLB_MISS 1 0 0\n"
			  "2/7 EXIT_999 1 0 0\n"
			  "2/7 HV_PRIV 1 0 0\n"
			  "2/7 HV_PRIV: tlbwe 1 0 0\n",
	});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_hcall_lies_inside_its_exit),
		cmocka_unit_test(a_failed_hcall_is_a_cause_of_its_own),
		cmocka_unit_test(a_nested_guest_does_not_take_the_result),
		cmocka_unit_test(ceding_and_blocking_are_halts),
		cmocka_unit_test(a_missing_flag_is_no_halt),
		cmocka_unit_test(power8_pairs_by_vcpu_and_not_by_thread),
		cmocka_unit_test(traps_that_the_format_lacks_have_names),
		cmocka_unit_test(hv_and_pr_keep_their_own_codes),
		cmocka_unit_test(pr_has_no_entry_after_the_vmm),
		cmocka_unit_test(booke_counts_without_durations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
