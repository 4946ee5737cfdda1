// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "base/root.h"

const char *host_root(void)
{
	return "";
}
