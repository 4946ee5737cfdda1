# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# profiles: arm64-vhe-5.10 arm64-nvhe-newest
#
# Full maps leave totals true, or say what is lost; no guest makes them grow, and ended VMs give
# their room back.

. "$top_srcdir/tests/lab/lib.sh"

ADDRESSES=2000

# summary VMM-OPTION...: one long interval; then $tmp/log has it.
summary() {
	rm -f "$tmp/log"
	run "$KVMTOP" --source bpf -d 3000 --summary --format json -L "$tmp/log" -- vmm "$@"
	[ "$status" = 0 ] || bail_out "status $status: $err"
}

# unread VMM-OPTION...: the same, but kvmtop reads nothing until the guest has ended.
unread() {
	rm -f "$tmp/log"
	kvmtop_start "$tmp/log" -d 0.2
	kill -STOP "$kvmtop_pid"
	vmm "$@" >/dev/null
	kill -CONT "$kvmtop_pid"
	kvmtop_stop
}

# Sets what is lost; of the data aborts all, those under a cause, and the hot reads; and the notes.
aborts() {
	read -r lost all caused hot notes <<-END
		$(jq -rs '[.[].vms[].vcpus[].reasons[] | select(.name == "DABT_LOW")] as $rows | [
			(map(.lost) | add), ([$rows[].exits] | add), ([$rows[].causes[].exits] | add),
			([$rows[].causes[] | select(.name == "MMIO read 0x9000040").exits] | add // 0),
			.[].note_codes[]?] | @tsv' "$tmp/log")
	END
}

SOURCE=bpf
unread --vcpus 0 --workload late --rounds "$ADDRESSES"
aborts
is "$lost $all $caused" "0 $((ADDRESSES + 2001)) $((ADDRESSES + 2001))" "$ADDRESSES addresses: the totals are exact"
between "$hot" 1900 2000 "and a hot address that comes after them has its name"

# What the kernel charges for kvmtop's maps and programs, in bytes.
kernel_memory() {
	cat "/proc/$kvmtop_pid"/fdinfo/* 2>/dev/null | awk '$1 == "memlock:" { sum += $2 } END { print sum }'
}

has_memory() {
	[ "$(kernel_memory)" = "$1" ]
}

# thirty_vcpus ADDRESSES: each writes to that many.  Sets $used, and ends the VM.
thirty_vcpus() {
	vmm_start many --vcpus "$(seq -s, 0 29)" --workload addresses --rounds "$1" --linger
	vmm_finished many
	more_lines "$tmp/memory" 2
	used=$(kernel_memory)
	vmm_stop many
}

kvmtop_start "$tmp/memory" -d 0.3
idle=$(kernel_memory)
thirty_vcpus 1
quiet=$used
between $((quiet - idle)) 1 $((30 * 65536)) "30 vCPUs take less than 64 KB of kernel memory each"
check "it is given back when they have gone" wait_for -t 20 has_memory "$idle"
thirty_vcpus 200
is "$used" "$quiet" "30 that write to 6,000 addresses take no more"
check "and give it back too" wait_for -t 20 has_memory "$idle"
kvmtop_stop

export KVMTOP_BPF_ROWS=64
unread --vcpus 0 --workload addresses --rounds 500
aborts
is "$lost $all $caused $notes" "0 501 501 bpf-causes-full" "a crowded ring: true totals, and a note"

export KVMTOP_BPF_ROWS=1
summary --vcpus 0,1 --rounds 100 --delay 0
is "$(jq -c '[.lost, (.vms[].vcpus[].reasons[] | select(.name == "HVC64" or .name == "SYS64") |
	.exits, .timed)] | unique' "$tmp/log")" '[0,300]' "the smallest ring: reasons are still exact"
unset KVMTOP_BPF_ROWS

export KVMTOP_BPF_VCPUS=1
summary --vcpus 0,1 --rounds 100 --delay 0
like "$(jq -r '"\([.vms[].vcpus[].reasons[] | select(.name == "HVC64").exits]) \(.lost) \(.notes)"' \
	"$tmp/log")" '^\[300\] [89][0-9][0-9] .*were full' \
	"room for one vCPU: it is exact, and the other's exits are reported lost"

kvmtop_start "$tmp/turns" -d 0.1
for _ in 1 2 3; do
	vmm --vcpus 5 --rounds 10 --delay 0 >/dev/null
	more_lines "$tmp/turns" 4
done
kvmtop_stop
is "$(jq -cs '[([.[].lost] | add), ([.[].vms[] | select(.exits > 0).pid] | unique | length),
	([.[].vms[].vcpus[].reasons[] | select(.name == "HVC64").exits] | add), .[-1].vms]' \
	"$tmp/turns")" '[0,3,90,[]]' "and three VMs in a row each get that room"
done_testing
