# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# What `lab shell` runs in the host: some guests, kvmtop, and then a shell.

# shellcheck source=tests/lab/lib.sh
. "$top_srcdir/tests/lab/lib.sh"

stty rows "$LAB_ROWS" cols "$LAB_COLUMNS"
export TERM=xterm-256color

echo "Starting guests..."
# With job control they have process groups of their own, out of Ctrl-C's reach.
set -m
vmm_start steady -name steady --rounds forever --delay 20000
vmm_start idle -name idle --workload halt,tick
case $EMULATOR/$ARCH in
qemu/arm64 | qemu/x86) qemu_start linux busy </dev/null ;;
esac

kvmtop
echo "This is the lab host $PROFILE, with kvmtop, vmm, perf and trace-cmd.  'exit' powers it off."
PS1='\h:\w# ' bash --norc
