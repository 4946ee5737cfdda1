# SPDX-License-Identifier: GPL-2.0-or-later
AC_PREREQ([2.69])
AC_INIT([kvmtop], [0.2.0])
AC_CONFIG_SRCDIR([arch/arch.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_C_BIGENDIAN
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

AM_GNU_GETTEXT_VERSION([0.21])
AM_GNU_GETTEXT([external])

PKG_CHECK_MODULES([REQUIRED], [ncursesw libtraceevent >= 1.7 libtracefs >= 1.6 json-c >= 0.15 zlib])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h not found: install uthash-dev or uthash-devel])])

dnl KVMTOP_OPTIONAL(option, PREFIX, pkg-config module, purpose)
dnl Sets have_<option>; the caller may still clear it before KVMTOP_CONCLUDE.
AC_DEFUN([KVMTOP_OPTIONAL], [
	AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $4])], [], [with_$1=auto])
	have_$1=no
	AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [:])])
])
AC_DEFUN([KVMTOP_CONCLUDE], [
	AS_IF([test "$have_$1" = yes], [AC_DEFINE([HAVE_$2], [1], [Define if $1 is built in.])],
	      [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $3])],
	      [$2_CFLAGS= $2_LIBS=])
	AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])

KVMTOP_OPTIONAL([bpf], [BPF], [libbpf >= 1.1], [counting in the kernel])
AC_ARG_VAR([CLANG], [the compiler for the BPF programs])
AS_CASE([$host_cpu],
	[aarch64], [bpf_arch=arm64],
	[x86_64], [bpf_arch=x86],
	[have_bpf=no])
AS_IF([test "$have_bpf" = yes], [
	AC_CHECK_PROGS([CLANG], [clang], [false])
	AC_MSG_CHECKING([whether $CLANG compiles BPF programs])
	dnl The BPF target knows nothing of the host's headers, so it borrows the C compiler's path.
	BPF_TARGET_FLAGS="--target=bpfel -mcpu=v2 -nostdlibinc -D__TARGET_ARCH_$bpf_arch"
	for dir in $(LC_ALL=C $CC $CPPFLAGS -E -v -x c /dev/null 2>&1 |
		     sed -n '/^#include </,/^End/s/^ //p'); do
		BPF_TARGET_FLAGS="$BPF_TARGET_FLAGS -idirafter $dir"
	done
	printf '#include <%s>\n' linux/bpf.h bpf/bpf_helpers.h bpf/bpf_core_read.h >conftest.c
	echo 'int flag = BPF_F_INNER_MAP;' >>conftest.c
	$CLANG $BPF_TARGET_FLAGS $BPF_CFLAGS -c conftest.c >&AS_MESSAGE_LOG_FD 2>&1 || have_bpf=no
	rm -f conftest.c conftest.o
	AC_MSG_RESULT([$have_bpf])
])
AC_SUBST([BPF_TARGET_FLAGS])
KVMTOP_CONCLUDE([bpf], [BPF], [libbpf 1.1 or later and clang, for arm64 or x86-64])

KVMTOP_OPTIONAL([tracecmd], [TRACECMD], [libtracecmd >= 1.3], [the trace.dat reader])
KVMTOP_CONCLUDE([tracecmd], [TRACECMD], [libtracecmd 1.3 or later])

KVMTOP_OPTIONAL([archive], [ARCHIVE], [libarchive >= 3.3.3], [compressed recordings])
KVMTOP_CONCLUDE([archive], [ARCHIVE], [libarchive 3.3.3 or later])

KVMTOP_OPTIONAL([elf], [ELF], [libelf], [symbols from vmlinux])
KVMTOP_CONCLUDE([elf], [ELF], [libelf])

KVMTOP_OPTIONAL([inih], [INIH], [inih], [saved settings])
KVMTOP_CONCLUDE([inih], [INIH], [inih])

KVMTOP_OPTIONAL([zstd], [ZSTD], [libzstd], [the store, and what perf record -z writes])
KVMTOP_CONCLUDE([zstd], [ZSTD], [libzstd])

KVMTOP_OPTIONAL([xml], [XML], [libxml-2.0], [names from OpenStack])
KVMTOP_CONCLUDE([xml], [XML], [libxml2])

KVMTOP_OPTIONAL([cmocka], [CMOCKA], [cmocka], [the unit tests])
KVMTOP_CONCLUDE([cmocka], [CMOCKA], [cmocka])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_CFLAGS])

AC_CONFIG_FILES([Makefile po/Makefile.in])
AC_OUTPUT

AC_MSG_RESULT([
kvmtop $VERSION for $host

  counting in the kernel (libbpf, clang)   $have_bpf
  trace.dat recordings (libtracecmd)       $have_tracecmd
  compressed recordings (libarchive)       $have_archive
  symbols from vmlinux (libelf)            $have_elf
  saved settings (inih)                    $have_inih
  the store, perf record -z (libzstd)      $have_zstd
  names from OpenStack (libxml2)           $have_xml
  translations (gettext)                   $USE_NLS
  unit tests (cmocka)                      $have_cmocka
])
