# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# profiles: x86-svm-newest arm64-vhe-newest
#
# vCPUs that share a CPU, and are preempted inside KVM over and over, lose no event.

. "$top_srcdir/tests/lab/lib.sh"

case $ARCH in
arm64) slow='MMIO write 0x9000000' ;;
x86) slow='out 0x3f8 (COM1)' ;;
esac

# It wakes up every millisecond, and takes the CPU at once.
chrt -f 2 vmm --vcpus 0 --pin 0 --workload held --delay 1000 >/dev/null &
intruder=$!
run "$KVMTOP" --source bpf -d 600 --summary --format json -L "$tmp/log" -- \
	vmm --vcpus 1,2 --pin 0 --rounds 1500 --delay 0
kill "$intruder"
is "$status" 0 "kvmtop runs" || diag "$err"
is "$(jq -c '[.lost, .notes[]?]' "$tmp/log")" '[0]' "nothing is lost"
is "$(jq -c --arg slow "$slow" '[.vms[].vcpus[].reasons[].causes[] | select(.name == $slow).exits]' \
	"$tmp/log")" '[1500,1500]' "every exit to the VMM has its cause"
done_testing
