/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_TEXT_H
#define KVMTOP_BASE_TEXT_H

/* Names come from guests and files. Nothing that they hold may act on a terminal or a parser. */

#include "base/types.h"

/* Whether the locale's character set is UTF-8. */
bool text_locale_is_utf8(void);

/*
 * Copies @text as valid UTF-8, whatever the locale, with '?' for each bad byte and each control
 * character (C0, DEL, C1, line separators and bidirectional overrides). It cuts between characters
 * to fit @size, and returns @buffer, which may be @text itself.
 */
char *text_clean(char *buffer, size_t size, const char *text);

/*
 * As text_clean(), for a terminal in the current locale: what that cannot show becomes '?' too, and
 * the copy takes at most @max_cells. Returns the cells that it takes.
 */
int text_fit(char *buffer, size_t size, const char *text, int max_cells);

/* The cells that text_fit() would use, given room. */
int text_width(const char *text);

#define TEXT_HEX_MAX sizeof("0xffffffffffffffff")

/* Writes "0x" and the digits, as printf() would at ten times the cost, and returns @buffer. */
static inline char *text_hex(char buffer[TEXT_HEX_MAX], uint64_t value)
{
	char *end = buffer + 3 + (63 - __builtin_clzll(value | 1)) / 4;

	buffer[0] = '0';
	buffer[1] = 'x';
	for (*end = '\0'; end > buffer + 2; value >>= 4)
		*--end = "0123456789abcdef"[value & 0xf];
	return buffer;
}

/* FNV-1a, over at most @most bytes. Stores hold it, so it never changes. */
static inline uint64_t text_hash(const char *text, size_t most)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < most && text[i]; i++)
		hash = (hash ^ (uint8_t)text[i]) * UINT64_C(0x100000001b3);
	return hash;
}

#endif
