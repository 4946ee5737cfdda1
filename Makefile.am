# SPDX-License-Identifier: GPL-2.0-or-later
# One make run: each folder adds to these variables in its Makemodule.am.

SUBDIRS = . po
ARFLAGS = cr

AM_CPPFLAGS = -I$(top_srcdir) -I$(top_srcdir)/src -DLOCALEDIR='"$(localedir)"' \
	$(REQUIRED_CFLAGS) $(BPF_CFLAGS) $(TRACECMD_CFLAGS) $(ZLIB_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat-security -Wvla $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)

# All but main(), so that tests and benchmarks link what the program runs.
noinst_LIBRARIES = libkvmtop.a
libkvmtop_a_SOURCES =
KVMTOP_LIBS = libkvmtop.a $(REQUIRED_LIBS) $(BPF_LIBS) $(TRACECMD_LIBS) $(ZLIB_LIBS) $(LIBINTL) -lm

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =

include src/base/Makemodule.am
include arch/Makemodule.am
include src/model/Makemodule.am
include src/source/Makemodule.am
include src/source/replay/Makemodule.am
include src/source/bpf/Makemodule.am
include src/host/Makemodule.am
include src/view/Makemodule.am
include src/output/Makemodule.am
include ui/Makemodule.am
include src/Makemodule.am
include tests/unit/Makemodule.am
include tests/tui/Makemodule.am
