# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Runs in a lab host with two CPUs.  For each source it prints what is lost under a flood of exits,
# the kernel memory that the source holds, and the wake-ups between refreshes on an idle host.

# shellcheck source=../lab/lib.sh
. "$top_srcdir/tests/lab/lib.sh"

: "${FLOOD_SECS:=30}"

kernel_kb() {
	{
		cat /proc/"$1"/fdinfo/* | awk '$1 == "pos:" { map = 0 } $1 == "map_type:" { map = 1 }
			$1 == "memlock:" && map { print $2 / 1024 }'
		cat "$TRACEFS"/instances/*/buffer_total_size_kb
	} 2>/dev/null | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

switches() {
	awk '/ctxt_switches/ { sum += $2 } END { print sum }' /proc/"$1"/task/*/status
}

for SOURCE in bpf tracefs; do
	log=$tmp/$SOURCE.flood
	kvmtop_start "$log"
	vmm --vcpus 0,1 --pin 0,1 --workload hypercall --seconds "$FLOOD_SECS" >"$tmp/guest"
	echo "kernel-memory $SOURCE $(kernel_kb "$kvmtop_pid")"
	kvmtop_stop
	made=$(awk '$1 == "done" { sum += $4 } END { print sum }' "$tmp/guest")
	echo "flood $SOURCE $made $(jq -rs '"\([.[].vms[].vcpus[].reasons[] |
		select(.name == "HVC64").exits] | add) \([.[].lost] | add)"' "$log")"

	# The screen and the log together, so that every thread is there.
	log=$tmp/$SOURCE.idle
	tmux -L bench new-session -d -x 80 -y 24 "exec $KVMTOP --source $SOURCE -d 30 -L $log"
	pid=$(tmux -L bench display-message -p '#{pane_pid}')
	said "$log" "$pid" '}$' || bail_out "kvmtop did not start"
	sleep 10
	before=$(switches "$pid")
	sleep 5
	echo "wake-ups $SOURCE $(($(switches "$pid") - before))"
	! has_lines "$log" 2 || bail_out "the host is so slow that a refresh fell into the count"
	kill "$pid"
	wait_for gone "$pid"
done
