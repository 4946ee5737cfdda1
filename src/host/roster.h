/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_HOST_ROSTER_H
#define KVMTOP_HOST_ROSTER_H

/* Who is who on the live host: its VMs, their names and their vCPUs, from /proc alone. */

#include "base/error.h"
#include "model/directory.h"
#include "model/snapshot.h"

struct roster;

/*
 * @root is "" but in tests, where it holds proc/ and sys/. With an @ancestor other than 0, only
 * that process's descendants are looked for.
 */
struct roster *roster_new(const char *root, int32_t ancestor);
void roster_free(struct roster *roster);

struct directory *roster_directory(struct roster *roster);

/* The process that has the thread @tid, for -p; UNKNOWN_ID if there is none. */
int32_t roster_process_of(struct roster *roster, int32_t tid);

/*
 * Adds to a sealed snapshot what events cannot tell, and seals it again: VMs and vCPUs that made no
 * exit, the sleep of vCPUs that were halted before the source started, ids, names, and how many
 * vCPUs each VM owns. Called once for each interval.
 */
void roster_complete(struct roster *roster, struct snapshot *snapshot);

#endif
