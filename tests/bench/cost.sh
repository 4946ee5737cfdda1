# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Runs in an icount host of the lab, whose clock counts instructions.  For each of $MONITORS and
# $WORKLOADS it prints "cost MONITOR WORKLOAD INSTRUCTIONS SEEN": what one exit takes in all, and
# the share of the guest's exits that the monitor reported.

# shellcheck source=../lab/lib.sh
. "$top_srcdir/tests/lab/lib.sh"

: "${EXITS:=400000}" "${WORKLOADS:=loop mix}"
: "${MONITORS:=none bpf-counts bpf-times bpf-causes tracefs-counts tracefs-times tracefs-causes
	perf-live perf-record kvm_stat}"

# perf would spin on an input that has ended.
mkfifo "$tmp/keys"
exec 4<>"$tmp/keys"

# start MONITOR: sets $pid, and returns once the monitor is counting.
start() {
	pid=
	rm -f "$tmp/out" "$tmp/perf.data"
	case $1 in
	none) return ;;
	perf-live)
		perf kvm stat live <&4 >"$tmp/out" 2>&1 &
		ready='Total Samples'
		;;
	perf-record)
		perf kvm --host -o "$tmp/perf.data" stat record -a -- \
			sh -c 'echo recording; exec sleep 1000' >"$tmp/out" 2>&1 &
		ready=recording
		;;
	kvm_stat)
		python3 -u "$FILES/kvm_stat" --log --csv --set-delay 1 >"$tmp/out" 2>&1 &
		ready='^20[0-9-]* '
		;;
	*)
		"$KVMTOP" --source "${1%-*}" --detail "${1#*-}" --format json >"$tmp/out" 2>&1 &
		ready='}$'
		;;
	esac
	pid=$!
	said "$tmp/out" "$pid" "$ready" || bail_out "$1 did not start: $(cat "$tmp/out")"
}

# seen MONITOR: the exits that it reported.
seen() {
	case $1 in
	none) echo 0 ;;
	perf-live) sed -n 's/^Total Samples:\([0-9]*\).*/\1/p' "$tmp/out" ;;
	perf-record)
		perf kvm --host -i "$tmp/perf.data" stat report 2>&1 |
			sed -n 's/^Total Samples:\([0-9]*\).*/\1/p'
		;;
	kvm_stat)
		awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "kvm_exit") at = i; next }
			{ print $at }' "$tmp/out"
		;;
	*) jq '[.vms[].exits] | add // 0' "$tmp/out" ;;
	esac | awk '{ sum += $1 } END { print sum + 0 }'
}

# Sets $cpu_ns to what the monitor's threads have used, without starting a process.
cpu_time() {
	cpu_ns=0
	[ -n "$pid" ] || return 0
	for file in /proc/"$pid"/task/*/schedstat; do
		read -r ns _ <"$file"
		cpu_ns=$((cpu_ns + ns))
	done
}

# guest WORKLOAD EXITS
guest() {
	case $1 in
	loop) vmm --vcpus 0 --workload hypercall --rounds "$2" ;;
	mix) vmm --vcpus 0 --workload rounds --delay 0 --rounds $(($2 / 8)) ;;
	esac >"$tmp/guest" || bail_out "the guest failed"
}

for monitor in $MONITORS; do
	for workload in $WORKLOADS; do
		exits=$EXITS warm_up=8000
		[ "$workload" = loop ] || exits=$((EXITS / 2))
		start "$monitor"
		guest "$workload" "$warm_up"
		sleep 1.1
		guest "$workload" "$exits"
		# What a monitor has put off until after the guest's end is its cost too.
		cpu_time
		before=$cpu_ns
		sleep 2.1
		cpu_time
		if [ -n "$pid" ]; then
			kill "$pid"
			wait "$pid" 2>/dev/null
		fi
		awk -v name="$monitor $workload" -v late=$((cpu_ns - before)) -v exits="$exits" \
			-v made=$((exits + warm_up)) -v seen="$(seen "$monitor")" '$1 == "done" {
				printf "cost %s %.0f %.3f\n", name, ($6 + late) / exits, seen / made
			}' "$tmp/guest"
	done
done
