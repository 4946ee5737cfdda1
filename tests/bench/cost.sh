# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Runs in a host of the lab whose clock counts instructions.  For each of $MONITORS and $WORKLOADS
# it prints "cost MONITOR WORKLOAD INSTRUCTIONS", which is what one exit or one context switch
# takes in all, and then "seen MONITOR PERCENT", the share of the guests' exits that it reported.

# shellcheck source=../lab/lib.sh
. "$top_srcdir/tests/lab/lib.sh"

ns_per_instruction=1 exits_per_round=5
[ "$EMULATOR" != bochs ] || ns_per_instruction=5
[ "$ARCH" != arm64 ] || exits_per_round=8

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
	for file in /proc/"$pid"/task/*/schedstat; do
		read -r ns _ <"$file"
		cpu_ns=$((cpu_ns + ns))
	done
}

# guest WORKLOAD EXITS
guest() {
	case $1 in
	loop) vmm --vcpus 0 --workload hypercall --rounds "$2" ;;
	mix) vmm --vcpus 0 --workload rounds --delay 0 --rounds $(($2 / exits_per_round)) ;;
	esac >"$tmp/guest" || bail_out "the guest failed"
	made=$((made + $2))
}

# A trial begins just after a refresh, so that none falls into it by chance.
after_refresh() {
	case $monitor in
	# The last guest's VM is still being torn down.
	none | perf-record) sleep 0.5 ;;
	*) WAIT_STEP=0.05 more_lines "$tmp/out" 1 || bail_out "$monitor does not refresh" ;;
	esac
}

# trial WORKLOAD EXITS: sets $spent to the guest's time, and what the monitor puts off until later.
trial() {
	after_refresh
	guest "$1" "$2"
	spent=0
	if [ -n "$pid" ]; then
		cpu_time
		spent=$((-cpu_ns))
		sleep 1
		cpu_time
		spent=$((spent + cpu_ns))
	fi
	spent=$((spent + $(awk '$1 == "done" { print $6 }' "$tmp/guest")))
}

# least_trial WORKLOAD EXITS: the least of $tries trials.  Now and then one takes about a million
# instructions more, even with no monitor.
least_trial() {
	least=
	for _ in $(seq "$tries"); do
		trial "$@"
		[ -n "$least" ] && [ "$least" -le "$spent" ] || least=$spent
	done
	spent=$least
}

# exit_ns WORKLOAD: a short and a long trial have the same fixed costs, so they differ by exits alone.
exit_ns() {
	case $monitor in
	# Their cost is steady only once their buffers have filled.
	perf-* | kvm_stat) few=20000 many=60000 tries=1 ;;
	# What it reads while the VMM ends is in neither figure, and must weigh little.
	tracefs-*) few=400 many=80400 tries=1 ;;
	*) few=400 many=20400 tries=2 ;;
	esac
	guest "$1" 400
	least_trial "$1" "$few"
	fixed=$spent
	least_trial "$1" "$many"
	ns=$(((spent - fixed) / (many - few)))
}

# Two threads answer each other through pipes: an operation is two wake-ups and two switches.
switch_ns() {
	after_refresh
	ns=$(perf bench sched pipe --threaded --loop 5000 | awk '$2 == "usecs/op" { print int($1 * 500) }')
	[ -n "$ns" ] || bail_out "perf bench failed"
}

for monitor in $MONITORS; do
	made=0
	start "$monitor"
	for workload in $WORKLOADS; do
		case $workload in
		loop | mix) exit_ns "$workload" ;;
		switch) switch_ns ;;
		*) bail_out "no workload is named $workload" ;;
		esac
		echo "cost $monitor $workload $((ns / ns_per_instruction))"
	done
	[ -n "$pid" ] || continue
	kill "$pid"
	wait "$pid" 2>/dev/null
	echo "seen $monitor $((made ? $(seen "$monitor") * 100 / made : 100))"
done
