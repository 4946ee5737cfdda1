// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nls.h"
#include "model/merge.h"
#include "view/finding_rules.h"
#include "view/findings.h"
#include "view/row.h"

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	/* UNKNOWN wraps around, and so comes last. */
	if (a->stake_ns != b->stake_ns)
		return COMPARE(b->stake_ns + 1, a->stake_ns + 1);
	return a->vm != b->vm ? COMPARE(a->vm, b->vm) : strcmp(a->id, b->id);
}

struct findings findings_of(const struct snapshot *snapshot, const struct query *query)
{
	struct vm_range vms = scope_vms(snapshot, &query->scope);
	struct findings findings = { 0 };
	struct sign_cache cache = { 0 };

	for (size_t i = 0; i < vms.count; i++) {
		snapshot_prefetch(snapshot, &vms.items[i]);
		if (!vm_stands_for_ended(&vms.items[i]))
			finding_rules_apply(snapshot, &vms.items[i], query->labels, &cache,
					    &findings);
	}
	if (findings.count)
		qsort(findings.items, findings.count, sizeof(*findings.items), compare_findings);
	return findings;
}

void finding_rows(struct table *table, const struct query *query)
{
	struct findings findings = findings_of(table->snapshot, query);

	table_keep(table, (char *)findings.items);
	for (size_t i = 0; i < findings.count; i++) {
		struct row *row = table_add_row(table);

		row->vm = findings.items[i].vm;
		row->vcpus = scope_vcpus(row->vm, &table->scope);
		row->item = &findings.items[i];
		row->label = findings.items[i].id;
		row->instant = name_instant(row->label);
	}
	if (table->snapshot->detail < DETAIL_CAUSES)
		table->note = _("Most findings need --detail causes.");
	else if (table->snapshot->is_summary)
		table->note = _("These findings are about the whole time. Single intervals "
				"may have others.");
}

const struct finding *table_row_finding(const struct table *table, size_t row)
{
	return table->view->build == finding_rows ? table->shown[row]->item : NULL;
}

struct scope finding_scope(const struct finding *finding)
{
	struct scope scope = { .has_vm = true,
			       .pid = finding->vm->pid,
			       .started = finding->vm->started,
			       .number = finding->vm->number };

	if (finding->vcpu) {
		scope.has_vcpu = true;
		scope.vcpu_id = finding->vcpu->id;
		scope.tid = finding->vcpu->tid;
	}
	snprintf(scope.reason, sizeof(scope.reason), "%s", finding->reason ? finding->reason : "");
	snprintf(scope.device, sizeof(scope.device), "%s", finding->device);
	return scope;
}

static const struct finding *finding_of(const struct row *row)
{
	return row->item;
}

GETTER(get_finding)
{
	return cell_text(finding_of(row)->id);
}

GETTER(get_stake)
{
	return cell_percent(finding_of(row)->stake_ns, table->snapshot->interval_ns);
}

GETTER(get_evidence)
{
	return cell_text(finding_of(row)->evidence);
}

GETTER(get_advice)
{
	return cell_text(finding_of(row)->advice);
}

/* clang-format off */
const struct column finding_columns[] = {
	{ .id = "finding", .title = N_("FINDING"), .help = N_("the rule's id"),
	  .type = CELL_TEXT, .theme = THEME_NAME, .width = 15, .ascending = true,
	  .get = get_finding },
	/* xgettext:no-c-format */
	{ .id = "stake", .title = N_("%STAKE"),
	  /* xgettext:no-c-format */
	  .help = N_("the host's time at stake, in % of one CPU"),
	  .type = CELL_PERCENT, .width = 6, .get = get_stake },
	{ .id = "evidence", .title = N_("EVIDENCE"), .help = N_("the numbers that raised it"),
	  .type = CELL_TEXT, .width = 40, .ascending = true, .get = get_evidence },
	{ .id = "advice", .title = N_("ADVICE"), .help = N_("what to do about it"),
	  .type = CELL_TEXT, .width = 40, .ascending = true, .get = get_advice },
	{ 0 }
};
/* clang-format on */
