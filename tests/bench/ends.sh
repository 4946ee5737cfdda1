#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Ends the screen of a flooded synthetic host in three ways, and prints "WAY MILLISECONDS" for the
# slowest of five tries.  SIGHUP is ignored, so a hang-up shows only on the terminal, as a cut link's.

# shellcheck source=../tui/lib.sh
. "$(dirname "$0")/../tui/lib.sh"
# shellcheck source=tests/cli/host.sh
. "$top_srcdir/tests/cli/host.sh"

flood 0
for way in q SIGTERM hang-up; do
	most=0
	for _ in 1 2 3 4 5; do
		# shellcheck disable=SC2016 # the inner shell expands this
		start 80x24 sh -c 'trap "" HUP; exec "$@"' - "$HOSTED" --source tracefs -L /dev/null
		wait_for shows 'exits/s' || bail_out "no screen: $(screen)"
		began=${EPOCHREALTIME/./}
		case $way in
		q) keys q ;;
		SIGTERM) kill "$pid" ;;
		hang-up) tm kill-session -t "$pane" ;;
		esac
		wait_for gone "$pid" || bail_out "$way does not end kvmtop"
		took=$(((${EPOCHREALTIME/./} - began) / 1000))
		most=$((took > most ? took : most))
	done
	echo "$way $most"
done
