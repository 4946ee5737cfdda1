// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* s390, from format text to snapshot, on synthetic data. */

#include "synthetic.h"

#define VCPU "id:s4 pswmask:u8 pswaddr:u8 "

static const struct format s390[] = {
	{ "kvm", "kvm_s390_sie_enter", VCPU "cpuflags:s4", NULL },
	{ "kvm", "kvm_s390_sie_exit", VCPU "icptcode:u1",
	  "\"%s\", __print_symbolic(REC->icptcode, { 0x7c, \"From the kernel\" })" },
	{ "kvm", "kvm_s390_intercept_instruction", VCPU "instruction:u8", NULL },
	{ "kvm", "kvm_s390_handle_operexc", VCPU "instruction:u8", NULL },
	{ "kvm", "kvm_s390_handle_diag", VCPU "code:u2", NULL },
	{ "kvm", "kvm_s390_handle_sigp", VCPU "order_code:u1 cpu_addr:u2", NULL },
	{ "kvm", "kvm_s390_handle_sigp_pei", VCPU "order_code:u1 cpu_addr:u2", NULL },
	{ "kvm", "kvm_s390_intercept_prog", VCPU "code:u2", NULL },
	COMMON_FORMATS,
};

TEST(a_duration_runs_from_exit_to_entry)
{
	play(&(struct scenario){
		.formats = s390,
		.records = "0 7 kvm_s390_sie_enter id=2\n"
			   "1000 7 kvm_s390_sie_exit id=2 icptcode=0x1c\n"
			   "1005 7 kvm_s390_sie_enter id=2\n"
			   "1010 7 kvm_s390_sie_exit id=2 icptcode=0x7c\n"
			   "1020 7 kvm_s390_sie_exit id=2 icptcode=0xff\n",
		.report = "s390 -\n"
			  "2/7 From the kernel 1 0 0\n"
			  "2/7 Intercept 0xff 1 0 0\n"
			  "2/7 Wait state 1 1 5 halt\n",
	});
}

TEST(instructions_go_by_opcode_alone)
{
	play(&(struct scenario){
		.formats = s390,
		.records = "10 7 kvm_s390_sie_exit icptcode=4\n"
			   "11 7 kvm_s390_intercept_instruction instruction=0xb233100000000000\n"
			   "20 7 kvm_s390_sie_exit icptcode=4\n"
			   "21 7 kvm_s390_intercept_instruction instruction=0xb233200800000000\n"
			   "30 7 kvm_s390_sie_exit icptcode=4\n"
			   "31 7 kvm_s390_intercept_instruction instruction=0xeb66f0a0002f0000\n"
			   "40 7 kvm_s390_sie_exit icptcode=4\n"
			   "41 7 kvm_s390_intercept_instruction instruction=0xe310200000d00000\n"
			   "50 7 kvm_s390_sie_exit icptcode=0x2c\n"
			   "51 7 kvm_s390_handle_operexc instruction=0xb2ee001200000000\n",
		.report = "s390 -\n"
			  "0/7 Instruction 4 0 0\n"
			  "0/7 Instruction: LCTLG 1 0 0\n"
			  "0/7 Instruction: MPCIFC 1 0 0\n"
			  "0/7 Instruction: SSCH 2 0 0\n"
			  "0/7 Operation exception 1 0 0\n"
			  "0/7 Operation exception: opcode 0xb2ee 1 0 0\n",
	});
}

TEST(diagnose_and_sigp_go_by_function)
{
	play(&(struct scenario){
		.formats = s390,
		.records = "10 7 kvm_s390_sie_exit icptcode=4\n"
			   "11 7 kvm_s390_intercept_instruction instruction=0x8324050000000000\n"
			   "12 7 kvm_s390_handle_diag code=0x500\n"
			   "20 7 kvm_s390_sie_exit icptcode=0x68\n"
			   "21 7 kvm_s390_intercept_instruction instruction=0xae12000300000000\n"
			   "22 7 kvm_s390_handle_sigp order_code=3\n"
			   "30 7 kvm_s390_sie_exit icptcode=4\n"
			   "31 7 kvm_s390_intercept_instruction instruction=0xae12000600000000\n"
			   "32 7 kvm_userspace_exit reason=13\n"
			   "40 7 kvm_s390_sie_exit icptcode=0x38\n"
			   "41 7 kvm_s390_handle_sigp_pei order_code=2\n"
			   "50 7 kvm_s390_sie_exit icptcode=8\n"
			   "51 7 kvm_s390_intercept_prog code=6\n",
		.report = "s390 -\n"
			  "0/7 Instruction 2 0 0\n"
			  "0/7 Instruction: DIAG 0x500 (virtio) 1 0 0\n"
			  "0/7 Instruction: SIGP 1 0 0\n"
			  "0/7 Partial-execution 1 0 0\n"
			  "0/7 Partial-execution: SIGP 0x2 (external call) 1 0 0\n"
			  "0/7 Program interruption 1 0 0\n"
			  "0/7 Program interruption: program 0x6 (specification) 1 0 0\n"
			  "0/7 Protected instruction 1 0 0\n"
			  "0/7 Protected instruction: SIGP 0x3 (emergency signal) 1 0 0\n",
	});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_duration_runs_from_exit_to_entry),
		cmocka_unit_test(instructions_go_by_opcode_alone),
		cmocka_unit_test(diagnose_and_sigp_go_by_function),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
