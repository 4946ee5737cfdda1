// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "source/bpf/failure.h"
#include "tests/unit/unit.h"

TEST(each_failure_to_load_has_its_own_cause)
{
#ifdef HAVE_BPF
	static const struct {
		int errnum;
		const char *fix;
	} cases[] = {
		{ EPERM, "CAP_BPF" },           { EACCES, "CAP_BPF" },
		{ EMFILE, "open files" },       { ENOMEM, "memory limit" },
		{ ENOENT, "--source tracefs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error error = { 0 };

		failure_listen();
		assert_int_equal(failure_explain(&error, cases[i].errnum, "a step"), -1);
		assert_non_null(strstr(error.cause, strerror(cases[i].errnum)));
		assert_non_null(strstr(error.fix, cases[i].fix));
	}
#else
	skip();
#endif
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_failure_to_load_has_its_own_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
