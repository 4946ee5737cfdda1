// SPDX-License-Identifier: GPL-2.0-or-later
/* The BPF source of a build without it. */
#include "config.h"

#include "base/nls.h"
#include "source/source.h"

static int absent_probe(struct error *error)
{
	error_set(error, _("BPF is not built in"));
	return error_fix(error, _("Build kvmtop with libbpf and clang, on arm64 or x86-64."));
}

static struct source *absent_open(const struct source_config *config, struct error *error)
{
	(void)config;
	absent_probe(error);
	return NULL;
}

const struct source_ops bpf_source = {
	.name = "bpf",
	.probe = absent_probe,
	.open = absent_open,
};
