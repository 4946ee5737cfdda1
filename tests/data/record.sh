# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Records the lab-* files of this folder:
#
#	tests/lab/lab exec -n -o tests/data arm64-vhe-6.1 tests/data/record.sh

set -e
cd "$RESULTS"
vm='vmm --rounds 20,40 --delay 1000'
events='-e kvm:kvm_entry -e kvm:kvm_exit -e kvm:kvm_userspace_exit -e kvm:kvm_hvc_arm64'
flood='vmm --workload hypercall --rounds 3000 --pin 0,1'

# trace-cmd would put megabytes of symbols into each file.
mount --bind /dev/null /proc/kallsyms
trap 'umount /proc/kallsyms' EXIT

# shellcheck disable=SC2086 # the variables hold several words
{
	trace-cmd record -q -o lab-named.dat -B guests -C mono $events $vm
	trace-cmd record -q -o lab-twice.dat -C mono $events -B guests -C mono $events $vm
	trace-cmd record -q -o lab-counter.dat -C counter $events $vm
	trace-cmd record -q -o lab-date.dat --date -C mono $events $vm
	trace-cmd start -b 16 -C mono -e kvm:kvm_entry -e kvm:kvm_exit
	$flood
	trace-cmd extract -o lab-lost.dat
	trace-cmd reset

	perf kvm -o lab-kvm-stat.perf.data stat record $vm
	perf record -q -B -o - $events $vm >lab-pipe.perf.data 2>/dev/null
	perf record -q -B -z -o lab-zstd.perf.data $events $vm
	perf record -q -B --synth no -o lab-tiny.perf.data $events vmm --rounds 2
	perf record -q -B --no-bpf-event -a -g -k mono -o lab-system.perf.data -e cpu-clock/period=50000000/ $events \
		-e kvm:kvm_exit -e sched:sched_switch -e sched:sched_waking -e sched:sched_wakeup \
		$vm --pin 0
	perf record -q -B -m 1 -o lab-lost.perf.data -e kvm:kvm_entry -e kvm:kvm_exit $flood
	perf record -q -B -c 10 -o lab-sampled.perf.data -e kvm:kvm_entry -e kvm:kvm_exit $vm
	perf record -q -B -o lab-no-kvm.perf.data -e sched:sched_switch true
}
gzip -9n lab-*.perf.data
