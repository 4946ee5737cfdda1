# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# profiles: arm64-* x86-svm-6.1
#
# The host's mode, also after the kernel's log has overflowed, which cannot be undone.

. "$top_srcdir/tests/lab/lib.sh"

case $MODE in
nvhe) title=nVHE ;;
pkvm) title=pKVM ;;
*) title=$(echo "$MODE" | tr '[:lower:]' '[:upper:]') ;;
esac

# expect_mode GROUNDS
expect_mode() {
	run "$KVMTOP" --check
	is "$status" 0 "--check succeeds"
	like "$out" "^ok +mode +$title, by $1" "and says $title, by $1"
	for source in $(echo "$SOURCES" | tr , ' '); do
		run "$KVMTOP" --source "$source" -1 -d 0.1 --format json
		like "$out" "\"mode\":\"$MODE\"" "the log of $source says $MODE"
	done
}

if [ "$ARCH" != arm64 ]; then
	expect_mode "the module"
	done_testing
fi
expect_mode "the kernel's boot message"

has_boot_message() {
	dd if=/dev/kmsg iflag=nonblock bs=8k 2>/dev/null | grep -q 'mode initialized successfully'
}
check "the boot message is in the kernel's log" has_boot_message
echo on >/proc/sys/kernel/printk_devkmsg
awk 'BEGIN { for (i = 0; i < 600; i++) { printf "<15>%0900d\n", i; fflush() } }' >/dev/kmsg
check_not "and then it is not" has_boot_message
expect_mode /proc/interrupts
done_testing
