/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_VIEW_FINDING_RULES_H
#define KVMTOP_VIEW_FINDING_RULES_H

/* The rules that turn a VM's numbers into findings. docs/findings.md lists their thresholds. */

#include "label/labels.h"
#include "model/finding.h"
#include "view/signs.h"

/* Appends those of one VM, each rule's at most once. @labels may be NULL. */
void finding_rules_apply(const struct snapshot *snapshot, const struct vm *vm,
			 struct labels *labels, struct sign_cache *cache,
			 struct findings *findings);

#endif
