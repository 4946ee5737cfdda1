// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "arch/table.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/nls.h"

const char *code_find(const struct code_name *table, size_t count, uint64_t code)
{
	for (size_t i = 0; i < count; i++) {
		if (table[i].code == code)
			return table[i].name;
	}
	return NULL;
}

void name_set(char name[EXIT_NAME_MAX], const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(name, EXIT_NAME_MAX, format, args);
	va_end(args);
}

void name_note(char name[EXIT_NAME_MAX], const char *note)
{
	size_t used = strlen(name);

	if (note)
		snprintf(name + used, EXIT_NAME_MAX - used, " (%s)", note);
}

static bool matches(const char *patterns, const char *name)
{
	while (*patterns) {
		size_t length = strcspn(patterns, "|");
		char pattern[EXIT_NAME_MAX];

		snprintf(pattern, sizeof(pattern), "%.*s", (int)length, patterns);
		if (!fnmatch(pattern, name, 0))
			return true;
		patterns += length + (patterns[length] == '|');
	}
	return false;
}

const char *explanation_find(const struct explanation *table, size_t count, const char *reason,
			     const char *cause)
{
	const char *general = NULL;

	for (const struct explanation *row = table; row < table + count; row++) {
		if (!matches(row->reasons, reason))
			continue;
		if (!row->causes && !general)
			general = row->text;
		if (row->causes && cause && matches(row->causes, cause))
			return _(row->text);
	}
	return general ? _(general) : NULL;
}
