// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/*
 * Linked with main.c, this is kvmtop on the synthetic host that host.sh lays out in the folder
 * $SYNTHETIC_HOST. It stands in for the three system calls that plain files cannot answer.
 */

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/root.h"

const char *host_root(void)
{
	const char *root = getenv("SYNTHETIC_HOST");

	if (!root)
		abort();
	return root;
}

/* Every folder passes for tracefs, so only the mount table tells them apart. */
int statfs(const char *file, struct statfs *buf)
{
	*buf = (struct statfs){ .f_type = TRACEFS_MAGIC };
	return access(file, F_OK);
}

/* An instance is a link to files that are there already. */
int mkdir(const char *path, mode_t mode)
{
	return strstr(path, "/instances/") ? symlink("../instance", path)
					   : mkdirat(AT_FDCWD, path, mode);
}

int rmdir(const char *path)
{
	return unlinkat(AT_FDCWD, path, strstr(path, "/instances/") ? 0 : AT_REMOVEDIR);
}
