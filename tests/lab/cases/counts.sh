# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# profiles: * !icount-*
# sources: tracefs bpf
#
# Every exit of the known-count guest is counted once, under the right process,
# vCPU and reason.  Interrupts and first-touch faults vary from run to run, so
# for them the answer is the kernel's own text trace of the same run.

. "$top_srcdir/tests/lab/lib.sh"

# The exits of one round, the reason of the last exit and that of the slow write.
event=kvm/kvm_exit
case $ARCH/$MODE in
arm64/*) round='HVC64:3 SYS64:3 DABT_LOW:2' last=DABT_LOW slow=DABT_LOW ;;
x86/svm) round='cpuid:3 io:1' last=npf slow=io ;;
x86/vmx) round='CPUID:3 IO_INSTRUCTION:1' last=EPT_MISCONFIG slow=IO_INSTRUCTION ;;
powerpc/*) round='SYSCALL:4' last=SYSCALL slow='' event=kvm_hv/kvm_guest_exit ;;
riscv/*)
	round='SUPERVISOR_SYSCALL:3 LOAD_GUEST_PAGE_FAULT:1 STORE_GUEST_PAGE_FAULT:1'
	last=STORE_GUEST_PAGE_FAULT slow=STORE_GUEST_PAGE_FAULT
	;;
esac

witness=$TRACEFS/instances/witness
mkdir "$witness"
echo 4096 >"$witness/buffer_size_kb"
echo 1 >"$witness/events/$event/enable"
run "$KVMTOP" --source "$SOURCE" -b --summary --format json -L "$tmp/log" -- vmm --rounds 100,200
echo 0 >"$witness/tracing_on"
cp "$tmp/out" "$tmp/guest.vmm"
is "$status" 0 "kvmtop ends with the VMM's status" || diag "$err"

# "run", then a line for each reason of each vCPU.
jq -r '"run \(.kind) \(.host.arch) \(.host.source) lost \(.lost) pids \([.vms[].pid])",
	(.vms[].vcpus[] | . as $vcpu | .reasons[] |
	 [$vcpu.tid, $vcpu.id // "unknown", .name, .exits, .timed, .total_ns,
	  ([.hist[] | select(.[0] >= 917504)[1]] | add // 0)] | @tsv)' "$tmp/log" >"$tmp/table"
is "$(grep '^run' "$tmp/table")" "run summary $ARCH $SOURCE lost 0 pids [$(vmm_pid guest)]" \
	"one summary, of the VMM's pid alone, with nothing lost"

# found REASON: read the vCPU's row.  $long counts the durations from 1 ms's bucket up.
found() {
	read -r _ shown_id _ exits timed total_ns long <<-END
		$(grep "^$tid	[^	]*	$1	" "$tmp/table" || echo "$tid none $1 0 0 0 0")
	END
}

rounds=100
for id in $(vmm_ids guest); do
	tid=$(vmm_tid guest "$id")
	for item in $round; do
		reason=${item%:*} paired=$((${item#*:} * rounds)) unpaired=0
		[ "$reason" != "$last" ] || unpaired=1
		found "$reason"
		# In Linux 6.12, no event on riscv tells the id of a vCPU that never halts.
		[ "$ARCH/$shown_id" != riscv/unknown ] || shown_id=$id
		is "vCPU $shown_id: $exits exits, $timed timed" \
			"vCPU $id: $((paired + unpaired)) exits, $paired timed" "vCPU $id: $reason is exact"
	done
	if [ -n "$slow" ]; then
		found "$slow"
		check "vCPU $id: the VMM's millisecond is under $slow" \
			test "$long" -ge "$rounds" -a "$total_ns" -ge $((rounds * 1000000))
		found "${round%%:*}"
		between "$long" 0 $((rounds / 2)) "vCPU $id: and not under ${round%%:*}"
	fi
	rounds=$((rounds + 100))
done
is "$rounds" 300 "both vCPUs were looked at"

# These traps of Book3S are numbers in the kernel's text.  Some come only by chance: H_VIRT is
# an interrupt of one of the host's devices.
traps='0x0 RETURN_TO_HOST 0xa00 DOORBELL 0xe60 HMI 0xe80 H_DOORBELL 0xea0 H_VIRT 0xf60 FAC_UNAVAIL'
traps="$traps 0xf80 H_FAC_UNAVAIL 0x1500 HV_SOFTPATCH 0x1980 NESTED_HV_DECREMENTER 0x5555 HV_RM_HARD"

# The text has no names at all for riscv, so there only each thread's total is compared.
awk -v arch="$ARCH" -v traps="$traps" 'BEGIN {
	for (i = split(traps, word); i > 0; i -= 2)
		trap[word[i - 1]] = word[i]
}
!/^#/ {
	tid = $1
	sub(/.*-/, "", tid)
	name = $0
	if (arch == "arm64")
		sub(name ~ /: TRAP: / ? ".*[(]" : ".*kvm_exit: ", "", name)
	else if (arch == "riscv")
		name = "all"
	else
		sub(/.*( reason |trap=)/, "", name)
	# A name may have a space: "PF excp".
	sub(/([):,]| rip | pc=).*/, "", name)
	if (arch == "powerpc" && name ~ /^0x/)
		name = name in trap ? trap[name] : "TRAP_" name
	count[tid " " name]++
} END { for (key in count) print key, count[key] }' "$witness/trace" | sort >"$tmp/want"
awk -F '\t' -v arch="$ARCH" '!/^run / { count[$1 " " (arch == "riscv" ? "all" : $3)] += $4 }
	END { for (key in count) print key, count[key] }' "$tmp/table" | sort >"$tmp/got"
same_file "$tmp/got" "$tmp/want" "every thread and reason agrees with the kernel's own trace"

rmdir "$witness"
is "$(ls "$TRACEFS/instances")" "" "no trace instance is left"
done_testing
