// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <string.h>

#include "view/devices.h"
#include "view/signs.h"

/* They go by names, so that they serve logs too. The first match counts. */
static const struct sign_name {
	enum sign sign;
	const char *name;
} reason_signs[] = {
	{ SIGN_SPIN, "PAUSE_INSTRUCTION" }, { SIGN_SPIN, "pause" },
	{ SIGN_HALT, "HLT" },               { SIGN_HALT, "hlt" },
	{ SIGN_DIRTY_LOG, "PML_FULL" },     { SIGN_FETCH, "IABT_LOW" },
	{ SIGN_FATAL, "TRIPLE_FAULT" },     { SIGN_FATAL, "shutdown" },
	{ SIGN_FATAL, "INVALID_STATE" },    { SIGN_FATAL, "invalid_guest_state" },
	{ SIGN_IPI, "avic_incomplete_ipi" },
}, cause_signs[] = {
	/* A part of the cause's name is enough. */
	{ SIGN_IPI, "write X2APIC_ICR" },
	{ SIGN_IPI, "write APIC_ICR" },
	{ SIGN_IPI, "write 0xfee00300" },
	{ SIGN_IPI, "write HV_ICR" },
	{ SIGN_IPI, "_SEND_IPI" },
	{ SIGN_IPI, "write ICC_SGI1R" },
	{ SIGN_TIMER, "write IA32_TSC_DEADLINE" },
	{ SIGN_TIMER, "APIC_TIMER_INITIAL" },
	{ SIGN_TIMER, "write HV_STIMER" },
	{ SIGN_TIMER, "write CNTP_CVAL" },
	{ SIGN_TIMER, "write CNTP_TVAL" },
	{ SIGN_TIMER, "write CNTV_CVAL" },
	{ SIGN_TIMER, "write CNTV_TVAL" },
	{ SIGN_SPIN, "WFE" },
	{ SIGN_HALT, "WFI" },
	{ SIGN_PROTECTED, "write fault, protected" },
	{ SIGN_PROTECTED, "write permission fault" },
	/* The walk reached a table of small pages, so no huge page can go there. */
	{ SIGN_SMALL_PAGE, "translation fault, level 3" },
	{ SIGN_UNMAPPED, "fault, not mapped" },
};

static enum sign sign_of(const struct count_row *row)
{
	struct access access;

	for (size_t i = 0; !row->cause && i < ARRAY_SIZE(reason_signs); i++)
		if (*row->reason == *reason_signs[i].name &&
		    !strcmp(row->reason, reason_signs[i].name))
			return reason_signs[i].sign;
	for (size_t i = 0; row->cause && i < ARRAY_SIZE(cause_signs); i++)
		if (strstr(row->cause, cause_signs[i].name))
			return cause_signs[i].sign;
	return row->cause && access_parse(row->cause, &access) ? SIGN_ACCESS : SIGNS;
}

static inline enum sign cached_sign_of(struct sign_cache *cache, const struct count_row *row)
{
	const char *name = row->cause ? row->cause : row->reason;
	struct known_sign *known;

	if (row->cause)
		known = &cache->causes[text_hash(name, EXIT_NAME_MAX) % ARRAY_SIZE(cache->causes)];
	else
		known = &cache->reasons[(uintptr_t)name / EXIT_NAME_MAX % REASON_NAMES_MAX];
	if (!known->name || reason_names_compare(known->name, name))
		*known = (struct known_sign){ name, sign_of(row) };
	return known->sign;
}

void sign_add(struct sign_sum *sum, const struct count_row *row)
{
	const struct stats *stats = &row->stats;

	sum->exits = add_known(sum->exits, stats->exits);
	if (stats->exits)
		sum->cost_ns = add_known(sum->cost_ns, stats->timed ? stats_cost_ns(stats) : 0);
	if (stats->exits > sum->most) {
		sum->most = stats->exits;
		sum->reason = row->reason;
	}
}

void signs_count(struct sign_cache *cache, const struct vcpu *vcpu, struct sign_sum own[SIGNS],
		 struct sign_sum vm[SIGNS])
{
	packed_rows_skim_each(cursor, vcpu->rows[DIM_CAUSE]) {
		enum sign sign = cached_sign_of(cache, &cursor.row);

		own[SIGN_ANY].most = max_u64(own[SIGN_ANY].most, cursor.row.stats.exits);
		if (sign == SIGNS)
			continue;
		row_cursor_unpack(&cursor);
		sign_add(&own[sign], &cursor.row);
		sign_add(&vm[sign], &cursor.row);
	}
}
