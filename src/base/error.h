/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_ERROR_H
#define KVMTOP_BASE_ERROR_H

/* Lower layers describe a failure; main() prints it once, after the screen is restored. */

#include "base/types.h"

struct error {
	char cause[512]; /* translated; no full stop, no newline; may hold unsafe names */
	char fix[256];   /* what the user can do about it, or empty */
};

/* All three return -1, so that a caller can write "return error_set(...)". */
int error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* As error_set(), followed by ": " and strerror(@errnum). */
int error_errno(struct error *error, int errnum, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds the fix to a cause that is already set. */
int error_fix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Both write "kvmtop: ..." to standard error, made safe for a terminal. */
void error_print(const struct error *error);
void warning_print(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
