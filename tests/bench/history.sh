#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The size and the speed of stores and logs, as lines of a name and a figure.  docs/performance.md
# has the method.  It needs tmux, GNU time, and 2.5 GB in $TMPDIR.
set -euo pipefail

top=$(cd "$(dirname "$0")/../.." && pwd)
: "${top_builddir:?run this through make bench}"
kvmtop=$top_builddir/kvmtop
work=$(mktemp -d "${TMPDIR:-/var/tmp}/kvmtop-bench.XXXXXX")
trap 'tmux -S "$work/tmux" kill-server 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C TZ=UTC
forever=999999
# GNU time cuts its two times to 10 ms each, which would falsify a ratio to a short run.
TIMEFORMAT='%3U %3S'

# make_history VMS MINUTES LIFETIME STORE|-
make_history() {
	"$top_builddir/tests/bench/history" "$top/tests/data/service-minutes.jsonl" "$@"
}

# summary_cost LENGTH ARG...: the CPU seconds and peak MB of one run, which must have summed LENGTH.
summary_cost() {
	if ! { time command time -f %M -o memory "$kvmtop" --summary --top 1 \
		--replay "${@:2}" &>out; } 2>cpu || ! grep -q "summary of $1" out; then
		cat out >&2
		exit 1
	fi
	paste cpu memory | awk '{ print $1 + $2, $3 / 1024 }'
}

# summarise NAME LENGTH ARG...: the least CPU time of three runs.
summarise() {
	for _ in 1 2 3; do
		summary_cost "${@:2}"
	done | sort -n | awk -v name="$1" 'NR == 1 { printf "%s-s %.3f\n%s-mb %.1f\n", name, $1, name, $2 }'
}

# ten_days STORE: their time as a multiple of that of the mean day among them; the median of three
# rounds.  A machine's speed drifts, so five single days come before the ten, and five after.
ten_days() {
	for _ in 1 2 3; do
		for day in {2..11}; do
			((day != 7)) || summary_cost 10d "$1" --since 2026-01-02 --until '2026-01-12 00:01'
			summary_cost 24h00m "$1" --since "$(printf 2026-01-%02d "$day")" \
				--until "$(printf 2026-01-%02d $((day + 1)))"
		done | awk 'NR == 6 { ten = $1; next } { days += $1 } END { print 10 * ten / days }'
	done | sort -n | awk 'NR == 2 { printf "ten-days-multiple %.2f\n", $1 }'
}

# first_screen NAME STORE ARG...: by the wall clock, with none of the store in the page cache.
first_screen() {
	local began file
	for file in "$2"/*; do
		dd if="$file" iflag=nocache count=0 status=none
	done
	tmux -S tmux new-session -d -x 120 -y 40 "read -r _; exec $kvmtop --replay ${*:2}"
	began=$EPOCHREALTIME
	tmux -S tmux send-keys Enter
	until [[ $(tmux -S tmux capture-pane -p) == *guest-* ]]; do
		tmux -S tmux has-session
		sleep 0.01
	done
	awk -v name="$1" -v a="$began" -v b="$EPOCHREALTIME" 'BEGIN { printf "%s-s %.2f\n", name, b - a }'
	tmux -S tmux kill-session
}

megabytes() {
	cat "$2"/* | wc -c | awk -v name="$1" '{ printf "%s-mb %.2f\n", name, $1 / 1e6 }'
}

make_history 1 1440 $forever one
megabytes vm-day one
make_history 1 1440 $forever - | wc -c | awk '{ printf "vm-day-json-mb %.1f\n", $1 / 1e6 }'

make_history 1 43200 $forever month
first_screen month month

for minutes in 1440 14400; do
	make_history 1 $minutes 1 brief-$minutes
	summarise brief-$minutes '' brief-$minutes
done
rm -r one month brief-*

make_history 100 1100 $forever - >log
wc -c <log | awk '{ printf "log-mb %.0f\n", $1 / 1e6 }'
summarise log-middle '10m0' log --since 08:00 --until 08:10
rm log

make_history 100 27500 $forever large
megabytes large large
first_screen large-middle large --since "'2026-01-10 03:10'"
summarise day '24h00m' large --since 2026-01-02 --until 2026-01-03
ten_days large
