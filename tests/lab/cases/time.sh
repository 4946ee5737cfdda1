# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# profiles: arm64-vhe-6.1 arm64-nvhe-5.10 x86-svm-newest
# sources: tracefs bpf
#
# Where a vCPU's time goes, and the slow exits.

. "$top_srcdir/tests/lab/lib.sh"

# watch LOG: five intervals.  The first two let every vCPU show where it is.
watch() {
	"$KVMTOP" --source "$SOURCE" --format json -d 0.6 -n 5 -L "$1" || bail_out "kvmtop failed"
}

# shares LOG: writes NAME.ID_PART=PERCENT lines for the last three intervals, to be read by share().
shares() {
	jq -rs '.[2:] | (map(.interval_ns) | add) as $ns
		| [.[].vms[] | .name as $name | .vcpus[] | {key: "\($name).\(.id)", time}] | group_by(.key)[]
		| .[0].key as $key | [.[].time | to_entries[]] as $parts
		| ($parts | group_by(.key)[] | "\($key).\(.[0].key) \(100 * (map(.value) | add) / $ns)"),
		  "\($key).sum \(($parts | map(.value) | add) - $ns)"' "$1" >"$tmp/shares"
	cat "$tmp/shares" >>"$RESULTS/time.$SOURCE"
}

share() {
	awk -v key="$1" '$1 == key { print $2 }' "$tmp/shares"
}

# mostly VCPU PART LOW HIGH WHAT
mostly() {
	between "$(share "$1.$2_ns")" "$3" "$4" "$5 shows in $2"
	between "$(share "$1.unknown_ns")" 0 2 "$5 has under 2% unknown"
	is "$(share "$1.sum")" 0 "$5 has times that add up to the interval"
}

taskset -cp 0 $$ >/dev/null
vmm_start a -name a --comm qemu --vcpus 1,2,3 --workload spin,halt,held --pin 1,0,0
watch "$tmp/a"
shares "$tmp/a"
# An emulated host takes long over its timer interrupts, and its own machine may be busy.
mostly a.1 guest 50 100 "a spinning guest"
mostly a.2 sleep 98 100 "a guest halted before the start"
mostly a.3 vmm 70 100 "a guest held up in its VMM"

is "$(jq -rs '[.[2:][].vms[].vcpus[] | select(.id == 3) | .slow[0]]
	| [length, all(.duration_ns >= 50e6), all(.cpu == 0), all(.pc and .time and .cause)] | @tsv' "$tmp/a")" \
	"3	true	true	true" "its slow exits have their length, host CPU, guest PC, time and cause"
vmm_stop a

vmm_start b -name b --comm qemu --vcpus 1,2,3 --workload spin,spin,halt --pin 1,1,0 --wait
kvmtop_start "$tmp/b" -d 0.6
vmm_go b
more_lines "$tmp/b" 6
kvmtop_stop
tail -n 6 "$tmp/b" | head -n 5 >"$tmp/b.last"
shares "$tmp/b.last"
for id in 1 2; do
	mostly "b.$id" wait 35 70 "vCPU $id of two that share a CPU"
	between "$(share "b.$id.host_ns")" 0 "$(share "b.$id.wait_ns")" \
		"and that waiting does not read as handling"
done
mostly b.3 sleep 98 100 "a guest that halts while watched"
is "$(jq -rs '[.[2:][].vms[].vcpus[].slow[]] | any(.wait_ns > .duration_ns / 2)' "$tmp/b.last")" true \
	"a slow exit says that it waited for a CPU"
is "$(jq -rs '[.[].vms[].vcpus[] | select(.id == 3) | .slow[] | select(.duration_ns > 1e9)] | length' "$tmp/b")" 0 \
	"a halt is no slow exit"
done_testing
