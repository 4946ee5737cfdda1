// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <langinfo.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

#define PLACEHOLDER '?'

bool text_locale_is_utf8(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/*
 * Decodes one character and returns its length. A bad byte or a control gives PLACEHOLDER. The C
 * library cannot do this: its decoder follows the locale, and logs are UTF-8 in every locale.
 */
static size_t next_character(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *byte = (const unsigned char *)text;
	size_t length = byte[0] < 0x80 ? 1 : byte[0] < 0xe0 ? 2 : byte[0] < 0xf0 ? 3 : 4;
	uint32_t value = length == 1 ? byte[0] : byte[0] & (0x7f >> length);

	*code = PLACEHOLDER;
	if ((byte[0] & 0xc0) == 0x80 || byte[0] > 0xf4)
		return 1;
	for (size_t i = 1; i < length; i++) {
		if ((byte[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (byte[i] & 0x3f);
	}
	if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 1;
	if (!is_control(value))
		*code = value;
	return length;
}

/* The cells that @code takes in this locale, or -1 if it cannot be shown. */
static int cells_of(uint32_t code)
{
	if (code < 0x80)
		return 1;
	return text_locale_is_utf8() ? wcwidth((wchar_t)code) : -1;
}

/* With a NULL @buffer it only measures. */
static int copy_safely(char *buffer, size_t size, const char *text, int max_cells, bool terminal)
{
	size_t used = 0;
	int cells = 0;

	while (*text) {
		uint32_t code;
		size_t length = next_character(text, &code);
		int width = terminal ? cells_of(code) : 0;
		bool replace = code == PLACEHOLDER || width < 0;
		size_t needed = replace ? 1 : length;

		if (width < 0)
			width = 1;
		if (used + needed >= size || width > max_cells - cells)
			break;
		if (buffer && replace)
			buffer[used] = PLACEHOLDER;
		else if (buffer)
			memmove(buffer + used, text, length);
		used += needed;
		cells += width;
		text += length;
	}
	if (buffer && size)
		buffer[used] = '\0';
	return cells;
}

char *text_clean(char *buffer, size_t size, const char *text)
{
	copy_safely(buffer, size, text, 0, false);
	return buffer;
}

int text_fit(char *buffer, size_t size, const char *text, int max_cells)
{
	return copy_safely(buffer, size, text, max_cells < 0 ? 0 : max_cells, true);
}

int text_width(const char *text)
{
	return copy_safely(NULL, SIZE_MAX, text, INT_MAX, true);
}
