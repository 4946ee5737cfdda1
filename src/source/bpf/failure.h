/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_BPF_FAILURE_H
#define KVMTOP_SOURCE_BPF_FAILURE_H

/* Why BPF does not work here, in words that the user can act on. */

#include "base/error.h"

/* Keeps libbpf's messages off the terminal, unless KVMTOP_BPF_DEBUG is set, and starts afresh. */
void failure_listen(void);

/* Describes a step that failed with @errnum; @step is translated. Returns -1. */
int failure_explain(struct error *error, int errnum, const char *step);
/* The same for a step that opens a perf event. */
int failure_explain_perf(struct error *error, int errnum, const char *step);

#endif
