/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_MODEL_MAILBOX_H
#define KVMTOP_MODEL_MAILBOX_H

/*
 * Hands snapshots from the collector to one reader. Posting never waits: once a stalled reader has
 * left a budget of bytes unread, new intervals are merged into the last, so no exit is lost.
 */

#include "model/snapshot.h"

#define MAILBOX_BUDGET (16u << 20)

struct mailbox;

/* NULL with errno set on failure. */
struct mailbox *mailbox_new(void);
void mailbox_free(struct mailbox *mailbox);

/* Takes a reference of its own. */
void mailbox_post(struct mailbox *mailbox, struct snapshot *snapshot);
/* Nothing more will be posted. */
void mailbox_close(struct mailbox *mailbox);

/* Polls readable while a snapshot waits, and for ever once the mailbox is closed. */
int mailbox_fd(const struct mailbox *mailbox);
/* The oldest snapshot, whose reference passes to the caller; NULL if none waits. */
struct snapshot *mailbox_take(struct mailbox *mailbox);
/* Closed and empty. */
bool mailbox_finished(struct mailbox *mailbox);

#endif
