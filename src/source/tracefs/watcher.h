/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_TRACEFS_WATCHER_H
#define KVMTOP_SOURCE_TRACEFS_WATCHER_H

/*
 * Limits an instance's events to the threads that it is told of. Each change to the list waits for
 * an RCU grace period, in which the buffers would overflow, so a thread of its own makes the
 * changes.
 */

#include "source/tracefs/instance.h"

struct watcher;

/* Returns once the instance has a list, with no vCPU on it. NULL on failure. */
struct watcher *watcher_start(const struct instance *instance, struct error *error);
/* Accepts NULL. */
void watcher_stop(struct watcher *watcher);

/* Returns at once. */
void watcher_add(struct watcher *watcher, int32_t tid);
/* The errno of a change that failed, or 0. */
int watcher_failure(struct watcher *watcher);

#endif
