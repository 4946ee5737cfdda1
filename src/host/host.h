/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_HOST_HOST_H
#define KVMTOP_HOST_HOST_H

/* What the live host says of itself. @root is "" but in tests. */

#include "model/snapshot.h"

/* Fills in all but the source. */
void host_describe(const char *root, struct host_info *info);

#endif
