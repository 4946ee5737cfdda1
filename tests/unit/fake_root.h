/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_TESTS_FAKE_ROOT_H
#define KVMTOP_TESTS_FAKE_ROOT_H

/* A synthetic /proc and /sys in a temporary folder, new for each test. Paths are relative to it. */

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"

#define FAKE_TEST(name) cmocka_unit_test_setup_teardown(name, fake_root_setup, fake_root_teardown)

#define FAKE_BARE_FORK     0x40
#define FAKE_KERNEL_THREAD 0x200000

static char root[256];

/* The full path, whose folders it makes. It holds until the next call. */
PRINTF_LIKE(1, 2) static inline const char *fake_path(const char *format, ...)
{
	static char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s/", root);
	va_list args;

	va_start(args, format);
	vsnprintf(path + length, sizeof(path) - length, format, args);
	va_end(args);
	for (char *slash = strchr(path + length, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	return path;
}

PRINTF_LIKE(2, 3) static inline void fake_file(const char *path, const char *format, ...)
{
	FILE *file = fopen(path, "w");
	va_list args;

	require(file);
	va_start(args, format);
	vfprintf(file, format, args);
	va_end(args);
	require(fclose(file) == 0);
}

static inline void fake_link(const char *path, const char *target)
{
	unlink(path);
	require(symlink(target, path) == 0);
}

static inline int fake_unlink(const char *path, __attribute__((unused)) const struct stat *status,
			      __attribute__((unused)) int type,
			      __attribute__((unused)) struct FTW *walk)
{
	return remove(path);
}

static inline void fake_remove(const char *path)
{
	require(nftw(path, fake_unlink, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

/* What is left zero gets a likely value. */
struct fake_task {
	int pid, tid, parent, threads;
	unsigned int flags;
	unsigned long started;
	char state;
	const char *name;
	const char *cmdline; /* with '|' between the arguments */
};

#define FAKE_STARTED   500
#define fake_task(...) fake_task_write((struct fake_task){ __VA_ARGS__ })

static inline void fake_task_write(struct fake_task task)
{
	const char *name = task.name ? task.name : "vmm";
	int tid = task.tid ? task.tid : task.pid;
	FILE *file;

	fake_file(fake_path("proc/%d/task/%d/stat", task.pid, tid),
		  "%d (%s) %c %d 1 1 0 -1 %u 10 0 0 0 3 4 0 0 20 -5 %d 0 %lu 1000 10\n", tid, name,
		  task.state ? task.state : 'S', task.parent ? task.parent : 1, task.flags,
		  task.threads ? task.threads : 1, task.started ? task.started : FAKE_STARTED);
	fake_file(fake_path("proc/%d/task/%d/syscall", task.pid, tid), "running\n");
	fake_link(fake_path("proc/%d/task/%d/fd", task.pid, tid), "../../fd");
	fake_link(fake_path("proc/%d/fd/0", task.pid), "/dev/null");
	fake_file(fake_path("proc/%d/status", tid), "Name:\tx\nUmask:\t0022\nTgid:\t%d\nPid:\t%d\n",
		  task.pid, tid);
	file = fopen(fake_path("proc/%d/task/%d/cmdline", task.pid, tid), "w");
	require(file);
	for (const char *next = task.cmdline; next; next = *next ? next + 1 : NULL)
		fputc(*next == '|' ? '\0' : *next, file);
	require(fclose(file) == 0);
}

static inline void fake_thread_end(int pid, int tid)
{
	fake_remove(fake_path("proc/%d/task/%d", pid, tid));
	fake_remove(fake_path("proc/%d", tid));
}

static inline int fake_root_setup(__attribute__((unused)) void **state)
{
	const char *tmp = getenv("TMPDIR");

	snprintf(root, sizeof(root), "%s/kvmtop-root.XXXXXX", tmp ? tmp : "/tmp");
	require(mkdtemp(root));
	fake_link(fake_path("proc/self/ns/pid"), "pid:[4026531836]");
	fake_file(fake_path("proc/uptime"), "1000.00 1900.00\n");
	return 0;
}

static inline int fake_root_teardown(__attribute__((unused)) void **state)
{
	fake_remove(root);
	return 0;
}

#endif
