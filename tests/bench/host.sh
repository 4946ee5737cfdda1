# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Runs in a lab host with two CPUs.  For each source it prints what is lost under a flood of exits,
# the kernel memory that the source holds, and the wake-ups between refreshes on an idle host.

# shellcheck source=../lab/lib.sh
. "$top_srcdir/tests/lab/lib.sh"

: "${FLOOD_SECS:=30}"

# kvmtop runs in a control group of its own, to which the kernel charges all that it allocates for
# kvmtop, but for trace buffers.
group=$tmp/cgroup/kvmtop
mkdir "$tmp/cgroup"
mount -t cgroup2 none "$tmp/cgroup"
at_exit "umount $tmp/cgroup"
echo +memory >"$tmp/cgroup/cgroup.subtree_control"

# kernel_memory VCPUS...: with that many, in VMs of eight whose vCPUs have all made exits.
kernel_memory() {
	log=$tmp/$SOURCE.memory vms=0
	mkdir "$group-$SOURCE"
	echo $$ >"$group-$SOURCE/cgroup.procs"
	kvmtop_start "$log"
	echo $$ >"$tmp/cgroup/cgroup.procs"
	for vcpus; do
		while [ $((vms * 8)) -lt "$vcpus" ]; do
			vmm_start "vm$((vms += 1))" --vcpus 0,1,2,3,4,5,6,7 --rounds 2 --delay 0 --linger
			vmm_finished "vm$vms" || bail_out "a guest failed"
		done
		more_lines "$log" 2
		[ "$(jq -s '[.[].vms[].vcpus[] | select(.exits > 0).tid] | unique | length' "$log")" = "$vcpus" ] ||
			bail_out "kvmtop has not seen $vcpus vCPUs"
		echo "kernel-memory $SOURCE $vcpus $({
			awk '$1 == "kernel" { print $2 / 1024 }' "$group-$SOURCE/memory.stat"
			cat "$TRACEFS"/instances/*/buffer_total_size_kb 2>/dev/null
		} | awk '{ sum += $1 } END { printf "%.0f", sum }')"
	done
	kvmtop_stop
	pkill -P $$ -x vmm
	wait
}

# count_switches PID: sets $switches.  It starts no process, since the host would not be idle then.
count_switches() {
	switches=0
	for status in /proc/"$1"/task/*/status; do
		while read -r name value; do
			case $name in *ctxt_switches:) switches=$((switches + value)) ;; esac
		done <"$status"
	done
}

for SOURCE in bpf tracefs; do
	log=$tmp/$SOURCE.flood
	kvmtop_start "$log"
	vmm --vcpus 0,1 --pin 0,1 --workload hypercall --seconds "$FLOOD_SECS" >"$tmp/guest"
	kvmtop_stop
	made=$(awk '$1 == "done" { sum += $4 } END { print sum }' "$tmp/guest")
	echo "flood $SOURCE $made $(jq -rs '"\([.[].vms[].vcpus[].reasons[] |
		select(.name == "HVC64").exits] | add) \([.[].lost] | add)"' "$log")"

	# The screen and the log together, so that every thread is there.
	log=$tmp/$SOURCE.idle
	tmux -L bench new-session -d -x 80 -y 24 "exec $KVMTOP --source $SOURCE -d 12 -L $log"
	pid=$(tmux -L bench display-message -p '#{pane_pid}')
	said "$log" "$pid" '}$' || bail_out "kvmtop did not start"
	sleep 8 &
	sleep 3
	count_switches "$pid"
	before=$switches
	wait $!
	count_switches "$pid"
	echo "wake-ups $SOURCE $((switches - before))"
	! has_lines "$log" 2 || bail_out "the host is so slow that a refresh fell into the count"
	kill "$pid"
	wait_for gone "$pid"
done

SOURCE=tracefs kernel_memory 0
SOURCE=bpf kernel_memory 0 64 512
