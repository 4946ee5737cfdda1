// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "source/tracefs/instance.h"
#include "source/tracing_dir.h"

#define PREFIX "kvmtop-"

struct instance {
	struct tracefs_instance *handle;
	char *dir;
	/*
	 * While free_buffer is open the kernel refuses to remove the instance, and when it closes,
	 * even by SIGKILL, recording stops. That tells a live run from a dead one in any pid
	 * namespace.
	 */
	int guard_fd;
};

/*
 * Keeps other runs from sweeping away an instance that is made but not yet guarded. A run that is
 * stopped while it holds the lock must not hang this one, so @locked can come back false.
 */
static DIR *open_instances(const char *tracing_dir, bool *locked)
{
	char *path = xasprintf("%s/instances", tracing_dir);
	DIR *dir = opendir(path);

	free(path);
	*locked = false;
	for (int tries = 0; dir && !*locked && tries < 500; tries++) {
		*locked = !flock(dirfd(dir), LOCK_EX | LOCK_NB);
		if (!*locked)
			usleep(10000);
	}
	return dir;
}

static bool is_ours(const char *name)
{
	const char *number = name + strlen(PREFIX);

	return !strncmp(name, PREFIX, strlen(PREFIX)) && *number &&
	       !number[strspn(number, "0123456789-")];
}

void instance_sweep(void)
{
	struct error ignored;
	char *tracing_dir = tracing_dir_find(&ignored);
	bool locked = false;
	DIR *dir = tracing_dir ? open_instances(tracing_dir, &locked) : NULL;
	const struct dirent *entry;

	free(tracing_dir);
	if (!dir)
		return;
	while (locked && (entry = readdir(dir))) {
		if (is_ours(entry->d_name) && !unlinkat(dirfd(dir), entry->d_name, AT_REMOVEDIR))
			rewinddir(dir);
	}
	closedir(dir);
}

int instance_refused(const char *tracing_dir, int errnum, struct error *error)
{
	error_errno(error, errnum, _("cannot make a trace instance in %s"), tracing_dir);
	if (errnum == EACCES || errnum == EPERM || errnum == EROFS)
		error_fix(error, _("run kvmtop as root, with tracefs mounted writable"));
	return -1;
}

static int make_guarded(struct instance *instance, const char *tracing_dir, struct error *error)
{
	for (unsigned int serial = 0; !instance->handle; serial++) {
		char name[48];

		snprintf(name, sizeof(name), PREFIX "%d-%u", (int)getpid(), serial);
		instance->handle = tracefs_instance_create(name);
		if (!instance->handle)
			return instance_refused(tracing_dir, errno, error);
		/* The library adopts an instance that has the name already. */
		if (tracefs_instance_is_new(instance->handle)) {
			instance->dir = xasprintf("%s/instances/%s", tracing_dir, name);
		} else {
			tracefs_instance_free(instance->handle);
			instance->handle = NULL;
		}
	}
	instance->guard_fd = instance_open(instance, "free_buffer", O_WRONLY);
	if (instance->guard_fd < 0)
		return error_errno(error, errno, _("cannot open %s/%s"), instance->dir,
				   "free_buffer");
	return 0;
}

static int configure(const struct instance *instance, unsigned int buffer_kb, struct error *error)
{
	/* An instance inherits the top level's options. A kernel that lacks one is as good. */
	static const char *const costly[] = { "record-cmd", "record-tgid", "stacktrace",
					      "userstacktrace" };
	char text[48];

	if (instance_write(instance, "tracing_on", "0", error) ||
	    instance_write(instance, "options/disable_on_free", "1", error) ||
	    instance_write(instance, "options/overwrite", "1", error) ||
	    instance_write(instance, "trace_clock", "mono", error))
		return -1;
	/* Linux 5.10 makes it read-only. Then a quiet host's first event waits for the edge. */
	tracefs_instance_file_write(instance->handle, "buffer_percent", "0");
	for (size_t i = 0; i < ARRAY_SIZE(costly); i++) {
		snprintf(text, sizeof(text), "options/%s", costly[i]);
		tracefs_instance_file_write(instance->handle, text, "0");
	}
	snprintf(text, sizeof(text), "%u", buffer_kb);
	return instance_write(instance, "buffer_size_kb", text, error);
}

struct instance *instance_create(const char *tracing_dir, unsigned int buffer_kb,
				 struct error *error)
{
	struct instance *instance = xcalloc(1, sizeof(*instance));
	bool locked;
	DIR *lock = open_instances(tracing_dir, &locked);
	int status;

	instance->guard_fd = -1;
	tracefs_set_loglevel(TEP_LOG_NONE);
	if (tracefs_set_tracing_dir((char *)tracing_dir))
		out_of_memory();
	status = make_guarded(instance, tracing_dir, error);
	if (lock)
		closedir(lock);
	if (status || configure(instance, buffer_kb, error)) {
		instance_destroy(instance);
		return NULL;
	}
	return instance;
}

void instance_destroy(struct instance *instance)
{
	if (!instance)
		return;
	if (instance->guard_fd >= 0)
		close(instance->guard_fd);
	if (instance->handle) {
		/* If someone else has one of its files open, the guests at least stop paying. */
		if (tracefs_instance_destroy(instance->handle))
			tracefs_instance_file_write(instance->handle, "events/enable", "0");
		tracefs_instance_free(instance->handle);
	}
	free(instance->dir);
	free(instance);
}

const char *instance_dir(const struct instance *instance)
{
	return instance->dir;
}

int instance_open(const struct instance *instance, const char *file, int flags)
{
	return tracefs_instance_file_open(instance->handle, file, flags | O_CLOEXEC);
}

int instance_write(const struct instance *instance, const char *file, const char *text,
		   struct error *error)
{
	int fd = instance_open(instance, file, O_WRONLY);
	int errnum = fd < 0 || write(fd, text, strlen(text)) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	if (errnum)
		return error_errno(error, errnum, _("cannot write %s to %s/%s"), text,
				   instance->dir, file);
	return 0;
}

int instance_enable(const struct instance *instance, const char *system, const char *event,
		    struct error *error)
{
	char *file = xasprintf("events/%s/%s/enable", system, event);
	int status = instance_write(instance, file, "1", error);

	free(file);
	return status;
}

int instance_follow(const struct instance *instance, int32_t tid, struct error *error)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", tid);
	/* event-fork also takes a thread off the list when it ends. */
	if (instance_write(instance, "options/event-fork", "1", error))
		return -1;
	return instance_write(instance, "set_event_pid", text, error);
}
