# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For the tests of the output formats: works in $tmp, on logs made from synthetic.jq.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$tmp" || exit 1

# synthetic FILE PROGRAM: a log with a line for each value of the jq PROGRAM.  In a name, <FF>
# becomes that byte, which jq cannot write.
synthetic() {
	jq -nc -L "$top_srcdir/tests/cli" "include \"synthetic\"; $2" >"$1" || bail_out "jq failed"
	LC_ALL=C sed -i 's/<FF>/\xff/g' "$1"
}

# replay FILE ARG...: runs kvmtop on it in batch mode; sets $status, $out and $err.
replay() {
	run "$KVMTOP" -b --replay "$@" </dev/null
}

is_utf8() {
	iconv -f UTF-8 -t UTF-16 "$1" >/dev/null
}

# in_german COMMAND...: with a decimal comma, half an hour off UTC.
in_german() {
	if [[ ! -d $tmp/locales ]]; then
		mkdir "$tmp/locales"
		localedef -i de_DE -f UTF-8 "$tmp/locales/de_DE.UTF-8" || bail_out "no German locale"
	fi
	# With LOCPATH set, glibc's newlocale() leaks.
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 LOCPATH=$tmp/locales LC_ALL=de_DE.UTF-8 TZ=IST-5:30 "$@"
}
