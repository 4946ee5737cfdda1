/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_HASH_H
#define KVMTOP_BASE_HASH_H

/* uthash, with this program's answer to a lack of memory. */

#include "base/alloc.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

#endif
