// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/nls.h"
#include "base/text.h"

int error_set(struct error *error, const char *format, ...)
{
	char cause[sizeof(error->cause)]; /* an argument may be the old cause */
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	memcpy(error->cause, cause, sizeof(cause));
	error->fix[0] = '\0';
	return -1;
}

int error_errno(struct error *error, int errnum, const char *format, ...)
{
	char what[sizeof(error->cause) - 100]; /* a long path must not push the cause out */
	struct rlimit limit;
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	error_set(error, "%s: %s", what, strerror(errnum));
	if (errnum == EMFILE && !getrlimit(RLIMIT_NOFILE, &limit))
		error_fix(error, _("raise the limit of %lu open files (ulimit -n)"),
			  (unsigned long)limit.rlim_cur);
	return -1;
}

int error_fix(struct error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->fix, sizeof(error->fix), format, args);
	va_end(args);
	return -1;
}

void warning_print(const char *format, ...)
{
	char raw[1024], safe[sizeof(raw)];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	text_fit(safe, sizeof(safe), raw, sizeof(safe));
	fprintf(stderr, "kvmtop: %s\n", safe);
}

void error_print(const struct error *error)
{
	warning_print("%s", error->cause);
	if (error->fix[0])
		warning_print("%s", error->fix);
}
