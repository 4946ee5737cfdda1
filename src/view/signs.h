/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KVMTOP_VIEW_SIGNS_H
#define KVMTOP_VIEW_SIGNS_H

/* The kinds of exit that the rules for findings count, on every architecture. */

#include "model/snapshot.h"

enum sign {
	SIGN_ACCESS,
	SIGN_IPI,
	SIGN_TIMER,
	SIGN_SPIN,
	SIGN_HALT,
	SIGN_DIRTY_LOG,
	SIGN_PROTECTED,
	SIGN_SMALL_PAGE,
	SIGN_UNMAPPED,
	SIGN_FETCH,
	SIGN_FATAL,
	SIGN_ANY, /* only its largest reason is counted */
	SIGNS
};

struct sign_sum {
	uint64_t exits, cost_ns;
	const char *reason; /* of the largest row */
	uint64_t most;
};

/* The signs of names that have come before. It borrows them, and all zero is empty. */
struct sign_cache {
	struct known_sign {
		const char *name;
		enum sign sign;
	} reasons[REASON_NAMES_MAX], causes[512];
};

void sign_add(struct sign_sum *sum, const struct count_row *row);
/* Adds the exits of @vcpu both to its @own sums and to its VM's. */
void signs_count(struct sign_cache *cache, const struct vcpu *vcpu, struct sign_sum own[SIGNS],
		 struct sign_sum vm[SIGNS]);

#endif
