// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "model/history.h"

static void drop_oldest(struct history *history)
{
	struct snapshot *oldest = history->ring[history->first];

	history->bytes -= oldest->bytes;
	history->first = (history->first + 1) % HISTORY_MAX;
	history->count--;
	snapshot_unref(oldest);
}

void history_push(struct history *history, struct snapshot *snapshot)
{
	while (history->count == HISTORY_MAX ||
	       (history->count >= HISTORY_MIN && history->bytes + snapshot->bytes > HISTORY_BUDGET))
		drop_oldest(history);
	history->ring[(history->first + history->count++) % HISTORY_MAX] = snapshot_ref(snapshot);
	history->bytes += snapshot->bytes;
}

struct snapshot *history_get(const struct history *history, size_t age)
{
	if (age >= history->count)
		return NULL;
	return history->ring[(history->first + history->count - 1 - age) % HISTORY_MAX];
}

void history_clear(struct history *history)
{
	while (history->count)
		drop_oldest(history);
}
