/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_SOURCE_TRACEFS_INSTANCE_H
#define KVMTOP_SOURCE_TRACEFS_INSTANCE_H

/* A private trace instance, which stops recording however this process ends. */

#include "base/error.h"

struct instance;

/* Removes the instances that killed runs of kvmtop left, and no others. */
void instance_sweep(void);

/* It starts switched off, on the monotonic clock, with @buffer_kb for each CPU. NULL on failure. */
struct instance *instance_create(const char *tracing_dir, unsigned int buffer_kb,
				 struct error *error);
/* Describes why no instance can be made, and returns -1. */
int instance_refused(const char *tracing_dir, int errnum, struct error *error);
/* Every descriptor from instance_open() must be closed first. Accepts NULL. */
void instance_destroy(struct instance *instance);

const char *instance_dir(const struct instance *instance);
/* Returns a close-on-exec descriptor, or -1 with errno set. */
int instance_open(const struct instance *instance, const char *file, int flags);
int instance_write(const struct instance *instance, const char *file, const char *text,
		   struct error *error);
int instance_enable(const struct instance *instance, const char *system, const char *event,
		    struct error *error);
/* Limits the instance to the thread @tid and those that it starts. More can be appended. */
int instance_follow(const struct instance *instance, int32_t tid, struct error *error);

#endif
