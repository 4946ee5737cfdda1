/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_TRACING_DIR_H
#define KVMTOP_SOURCE_TRACING_DIR_H

/* The host's tracefs mount, and the event formats in it. Nothing here changes the host. */

#include "base/error.h"

struct tep_handle;

/*
 * The mount point, which the caller frees. NULL if there is none that this process can use: the
 * error tells a missing mount from a lack of rights and from lockdown.
 */
char *tracing_dir_find(struct error *error);

/*
 * Parses the page header and the formats that decoder_wants(). The caller calls tep_free(). NULL if
 * KVM has no events there.
 */
struct tep_handle *tracing_dir_formats(const char *dir, struct error *error);

#endif
