/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_HISTORY_H
#define KVMTOP_MODEL_HISTORY_H

/* Recent intervals: up to 600 within a budget of bytes, and never fewer than 10. */

#include "model/snapshot.h"

#define HISTORY_MIN    10
#define HISTORY_MAX    600
#define HISTORY_BUDGET (32u << 20)

/* All zero is empty. */
struct history {
	struct snapshot *ring[HISTORY_MAX];
	size_t first;
	size_t count;
	size_t bytes;
};

/* Takes a reference of its own. */
void history_push(struct history *history, struct snapshot *snapshot);
/* Borrows the snapshot @age intervals before the newest; NULL if there is none. */
struct snapshot *history_get(const struct history *history, size_t age);
void history_clear(struct history *history);

#endif
