// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "arch/arch.h"

#include <stdio.h>
#include <string.h>

/* From DETAIL_STATS up. */
static const char *const detail_names[] = { "stats", "counts", "times", "causes" };

static const struct {
	const char *name, *title;
} modes[] = {
	[MODE_VHE] = { "vhe", "VHE" },       [MODE_NVHE] = { "nvhe", "nVHE" },
	[MODE_HVHE] = { "hvhe", "hVHE" },    [MODE_PKVM] = { "pkvm", "pKVM" },
	[MODE_VMX] = { "vmx", "VMX" },       [MODE_SVM] = { "svm", "SVM" },
	[MODE_HV] = { "hv", "HV" },          [MODE_PR] = { "pr", "PR" },
	[MODE_BOOKE] = { "booke", "BookE" },
};

const char *detail_name(enum detail detail)
{
	return detail_names[detail - DETAIL_STATS];
}

bool detail_parse(const char *name, enum detail *detail)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(detail_names); i++) {
		if (!strcmp(name, detail_names[i])) {
			*detail = DETAIL_STATS + (int)i;
			return true;
		}
	}
	return false;
}

const char *mode_name(enum host_mode mode)
{
	return modes[mode].name;
}

const char *mode_title(enum host_mode mode)
{
	return modes[mode].title;
}

enum host_mode mode_parse(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(modes); i++) {
		if (modes[i].name && !strcmp(name, modes[i].name))
			return i;
	}
	return MODE_UNKNOWN;
}

const struct arch *arch_find(const char *name)
{
	for (const struct arch *const *arch = arch_all; name && *arch; arch++) {
		if (!strcmp(name, (*arch)->name))
			return *arch;
	}
	return NULL;
}

const char *arch_explain(const struct arch *arch, const char *reason, const char *cause)
{
	if (reason && !strncmp(reason, NESTED_PREFIX, strlen(NESTED_PREFIX)))
		reason += strlen(NESTED_PREFIX);
	return arch && reason ? arch->explain(reason, cause) : NULL;
}

static void plain_reason_name(const struct exit_names *names, uint32_t reason,
			      char name[EXIT_NAME_MAX])
{
	unsigned int table;
	uint64_t value;

	if (names->arch->reason_symbol && names->arch->reason_symbol(reason, &table, &value)) {
		for (size_t i = 0; i < names->nr_symbols; i++) {
			const struct symbol *symbol = &names->symbols[i];

			if (symbol->table == table && symbol->value == value) {
				snprintf(name, EXIT_NAME_MAX, "%s", symbol->name);
				return;
			}
		}
	}
	names->arch->reason_name(reason, name);
}

void arch_reason_name(const struct exit_names *names, struct key key, char name[EXIT_NAME_MAX])
{
	char plain[EXIT_NAME_MAX];

	plain_reason_name(names, key.reason, key.flags & KEY_NESTED ? plain : name);
	if (key.flags & KEY_NESTED)
		snprintf(name, EXIT_NAME_MAX, NESTED_PREFIX "%.*s",
			 (int)(EXIT_NAME_MAX - sizeof(NESTED_PREFIX)), plain);
}

void arch_cause_name(const struct arch *arch, struct key key, char name[EXIT_NAME_MAX])
{
	arch->cause_name(key, name);
}
