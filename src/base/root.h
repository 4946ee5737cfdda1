/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_ROOT_H
#define KVMTOP_BASE_ROOT_H

/*
 * What a live run puts before /proc and /sys: nothing. It has a file to itself so that the tests
 * can link their own, and run the whole program on a synthetic host.
 */
const char *host_root(void);

#endif
