/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_BASE_NLS_H
#define KVMTOP_BASE_NLS_H

/* _() translates now; N_() marks text that _() translates later; P_() chooses a plural. */

#ifdef ENABLE_NLS
#include <libintl.h>
#define _(text)          gettext(text)
#define P_(one, many, n) ngettext(one, many, n)
#else
#define _(text)          (text)
#define P_(one, many, n) ((n) == 1 ? (one) : (many))
#endif

#define N_(text) text

#endif
