/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_TESTS_UNIT_H
#define KVMTOP_TESTS_UNIT_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>
#include <string.h>

#include "base/types.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Like assert_true(), but the static analyser knows that a failure does not return. */
#define require(condition)                                                                         \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fail_msg("%s", #condition);                                                \
			abort();                                                                   \
		}                                                                                  \
	} while (0)

static inline void assert_contains(const char *text, const char *part)
{
	require(text);
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}

/* A seeded generator (xorshift64*), the same on every host. @seed must not be 0. */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	*seed ^= *seed >> 12;
	*seed ^= *seed << 25;
	*seed ^= *seed >> 27;
	return ((*seed * 0x2545f4914f6cdd1dULL) >> 8) % bound;
}

#endif
