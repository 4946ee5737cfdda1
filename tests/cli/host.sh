# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with tests/lib.sh and the test
#
# A synthetic arm64 host, made of plain files in $host, for tests of live runs that need no kernel.
# $HOSTED is kvmtop on that host (hosted.c).  Each CPU's trace buffer is a FIFO, and the VM "web",
# pid 100, has one vCPU on thread 101.  Source tests/lib.sh first.

HOSTED=$top_builddir/tests/cli/hosted
host=$tmp/host
tracing=$host/sys/kernel/tracing
export SYNTHETIC_HOST=$host

# event_format SYSTEM NAME ID FIELD...: each FIELD has four bytes.
event_format() {
	local field offset=8
	mkdir -p "$tracing"/{,instance/}"events/$1/$2"
	: >"$tracing/instance/events/$1/$2/enable"
	{
		printf 'name: %s\nID: %d\nformat:\n' "$2" "$3"
		printf '\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n'
		printf '\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n'
		for field in "${@:4}"; do
			printf '\tfield:int %s;\toffset:%d;\tsize:4;\tsigned:1;\n' "$field" $offset
			offset=$((offset + 4))
		done
		printf '\nprint fmt: ""\n'
	} >"$tracing/events/$1/$2/format"
}

# mounts LINE...: each is "SOURCE FOLDER TYPE".
mounts() {
	printf '%s rw 0 0\n' "$@" >"$host/proc/self/mounts"
}

# online LIST: the CPUs that are.  One write, so that no reader finds the file empty.
online() {
	printf '%-31s\n' "$1" 1<>"$host/sys/devices/system/cpu/online"
}

# buffers CPU...: gives them a buffer.  It is held open, or it would report a hang-up.
buffers() {
	local cpu held
	for cpu; do
		mkdir "$tracing/instance/per_cpu/cpu$cpu"
		mkfifo "$tracing/instance/per_cpu/cpu$cpu/trace_pipe_raw"
		exec {held}<>"$tracing/instance/per_cpu/cpu$cpu/trace_pipe_raw"
	done
}

# name_vm NAME
name_vm() {
	printf '%s\0' qemu -name "$1" >"$host/proc/100/task/100/cmdline"
}

# exits CPU COUNT [PAGE_SIZE]: the vCPU makes that many hypercalls there, a page's worth at most.
# $thread, if set, is guest.c's TID.
exits() {
	"$top_builddir/tests/cli/guest" "$tracing/instance/per_cpu/cpu$1/trace_pipe_raw" \
		"${thread-101}" "${@:2}" ||
		bail_out "the guest failed"
}

# flood CPU: it makes them there faster than anything can read.  Sets $flood.
flood() {
	"$top_builddir/tests/cli/guest" "$tracing/instance/per_cpu/cpu$1/trace_pipe_raw" 101 0 &
	flood=$!
	at_exit "kill $flood 2>/dev/null"
}

instances() {
	ls "$tracing/instances"
}

# is_tracing: the one run since untraced() has switched its instances on.
untraced() {
	: >"$tracing/instance/tracing_on"
}

is_tracing() {
	[[ $(<"$tracing/instance/tracing_on") == 1 ]]
}

has_lines() {
	[[ -e $1 ]] && (($(wc -l <"$1") >= $2))
}

# more_lines FILE COUNT
more_lines() {
	wait_for has_lines "$1" $(($(wc -l <"$1") + $2))
}

mkdir -p "$tracing"/{instances,instance/{options,per_cpu}} "$host"/sys/devices/system/cpu \
	"$host"/proc/{self/ns,101,100/task/{100/fd,101}}
touch "$tracing"/tracing_on "$tracing"/instance/{free_buffer,tracing_on,trace_clock,buffer_size_kb} \
	"$tracing"/instance/{set_event_pid,options/{disable_on_free,overwrite,event-fork,record-tgid}}
event_format kvm kvm_entry 1 vcpu_pc
event_format kvm kvm_exit 2 ret esr_ec vcpu_pc
event_format sched sched_switch 3 prev_pid prev_state next_pid
event_format sched sched_wakeup 4 pid
printf '\tfield: %s;\toffset:%d;\tsize:%d;\tsigned:0;\n' 'u64 timestamp' 0 8 'local_t commit' 8 8 \
	'int overwrite' 8 1 'char data' 16 4080 >"$tracing/events/header_page"
mounts 'tracefs /sys/kernel/tracing tracefs'
buffers 0
online 0

ln -s 'pid:[4026531836]' "$host/proc/self/ns/pid"
echo '1000.00 1900.00' >"$host/proc/uptime"
for tid in 100 101; do
	echo "$tid (qemu) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 500 0 0" >"$host/proc/100/task/$tid/stat"
done
printf 'Name:\tqemu\nTgid:\t100\n' >"$host/proc/101/status"
ln -s anon_inode:kvm-vcpu:0 "$host/proc/100/task/100/fd/9"
name_vm web
