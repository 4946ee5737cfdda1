/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_UI_TREND_H
#define KVMTOP_UI_TREND_H

/* The recent exit rates of the rows on screen. Each is worked out once, and then remembered. */

#include "ui/timeline.h"
#include "view/table.h"

struct trends;

struct trends *trends_new(void);
void trends_free(struct trends *trends);

/*
 * Gives each of @scopes its exits per second in up to @length intervals that end with the one on
 * show, oldest first; NaN where that is no longer known. Returns how many intervals those are.
 */
int trends_get(struct trends *trends, const struct timeline *timeline, const struct scope *scopes,
	       size_t nr_scopes, int length, float (*values)[TREND_MAX]);

/*
 * So that keys stay quick on a large host, one frame works out only so much, newest first. True if
 * the frame just drawn has left gaps that another would fill.
 */
bool trends_end_frame(struct trends *trends);

#endif
