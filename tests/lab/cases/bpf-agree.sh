# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# profiles: arm64-* x86-*
#
# Two kvmtops watch one run of the known-count guest, one on each source, and must agree.  Their
# intervals are short and differ, so that many exits span an edge.

. "$top_srcdir/tests/lab/lib.sh"
. "$top_srcdir/tests/lab/both.sh"

levels=causes
case $PROFILE in arm64-vhe-6.1 | x86-svm-6.1) levels='causes times counts' ;; esac

for level in $levels; do
	watch_both "--detail $level" vmm --vcpus 3,9,200 --workload rounds,held,halt \
		--rounds 30,4 --delay 1000,100000 --seconds 2
	same_counts "$level: both sources give the same counts"
	like "$(cat "$tmp/bpf.counts")" '^200	(WFx|hlt|HLT)	-	[1-9]' "$level: the halt is among them"
	[ "$level" = counts ] || same_times "$level: and the same durations"
done
done_testing
