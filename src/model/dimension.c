// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdio.h>

#include "base/text.h"
#include "model/dimension.h"

static void name_address(__attribute__((unused)) const struct arch *arch, struct key key,
			 char name[EXIT_NAME_MAX])
{
	text_hex(name, key.value);
}

static void name_interrupt(__attribute__((unused)) const struct arch *arch, struct key key,
			   char name[EXIT_NAME_MAX])
{
	uint32_t number = key.value;
	int32_t target = key.value >> 32;

	if (key.kind == KIND_INTERRUPT)
		snprintf(name, EXIT_NAME_MAX, NAME_INTERRUPT, number);
	else if (target == UNKNOWN_ID)
		snprintf(name, EXIT_NAME_MAX, NAME_IPI, number);
	else
		snprintf(name, EXIT_NAME_MAX, NAME_IPI_TO, number, target);
}

const struct dimension dimensions[NR_DIMENSIONS] = {
	[DIM_CAUSE] = {
		.json = "reasons",
		.json_members = "causes",
		.by_reason = true,
		.metrics = ALL_METRICS,
		.ranked_by = offsetof(struct stats, exits),
		.interval_rows = CAUSES_MAX,
		.total_rows = CAUSES_MAX,
		.name = arch_cause_name,
	},
	/* An interrupt finds the guest anywhere, so all but the top few are noise. */
	[DIM_PC] = {
		.json = "code",
		.json_members = "pcs",
		.by_reason = true,
		.metrics = METRIC_BIT(METRIC_EXITS),
		.ranked_by = offsetof(struct stats, exits),
		.interval_rows = 32,
		.total_rows = 64,
		.name = name_address,
	},
	[DIM_INTERRUPT] = {
		.json = "interrupts",
		.json_members = "numbers",
		.metrics = METRIC_BIT(METRIC_EXITS),
		.ranked_by = offsetof(struct stats, exits),
		.interval_rows = CAUSES_MAX,
		.total_rows = CAUSES_MAX,
		.name = name_interrupt,
	},
};
