/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_OUTPUT_REPORT_H
#define KVMTOP_OUTPUT_REPORT_H

/* A run's reasons in the layout of perf kvm stat report, which people paste into commits. */

#include <stdio.h>

#include "view/table.h"

void report_write(FILE *stream, const struct snapshot *snapshot, const struct query *query);

#endif
