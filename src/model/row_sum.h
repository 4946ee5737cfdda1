/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_ROW_SUM_H
#define KVMTOP_MODEL_ROW_SUM_H

/*
 * Sums of packed rows over time. Rows match by name and keep their ranks, and a group keeps its
 * dimension's total_rows strongest members, by the rule in count_table.h.
 *
 * Most of the cost of a sum is to unpack it and to pack it again. So parts can wait in a chain, to
 * be added while the sum is unpacked once.
 */

#include "model/packed_rows.h"

/* Replaces *@sum with its sum with @part, which may be a chain. */
void packed_rows_defer(struct packed_rows **sum, struct packed_rows *part,
		       enum dimension_id dimension);
/* Replaces a chain with its sum. */
void packed_rows_settle(struct packed_rows **rows, enum dimension_id dimension);
/* Both at once. */
void packed_rows_add(struct packed_rows **sum, struct packed_rows *part,
		     enum dimension_id dimension);

#endif
