/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_UI_COUNTING_H
#define KVMTOP_UI_COUNTING_H

/* Which counters the user wants: the events, and the :G, :H and :h toggles that apply to them. */

#include "base/types.h"

#define EVENTS_MAX 512

enum count_side {
	COUNT_GUEST = 1,
	COUNT_HOST = 2,
	COUNT_HYPERVISOR = 4,
	COUNT_ALL_SIDES = 7,
};

/* All zero counts nothing. The lists have commas between their members. */
struct counting {
	unsigned int sides;
	char events[EVENTS_MAX]; /* PMU events without modifiers, to which the sides apply */
	char others[EVENTS_MAX]; /* tracepoints, and events with other modifiers, as typed */
};

/*
 * Takes an -e list. Events without modifiers keep the sides that are on, or get all if none is.
 */
void counting_choose(struct counting *counting, const char *list);

/* The events as the user would type them again. */
void counting_describe(const struct counting *counting, char *buffer, size_t size);

/* The list for set_events(), which the caller frees. Without a chosen event, sides count cycles. */
char *counting_request(const struct counting *counting);

/* Whether the column of the counter @key is wanted. */
bool counting_shows(const struct counting *counting, const char *key);

#endif
