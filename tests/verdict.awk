# SPDX-License-Identifier: GPL-2.0-or-later
#
# Judges one test by its TAP output and its exit status (-v status=N).
# Prints "pass CHECKS", "skip WHY" or "fail WHY".

/^1\.\.[0-9]+/ { planned += substr($1, 4); plans++ }
/^(not )?ok( |$)/ { checks++ }
/^not ok( |$)/ { failed++ }
/^(ok |1\.\.0 |not ok ).*# SKIP/ { skipped = $0; sub(/.*# SKIP */, "", skipped); skips++ }
# cmocka writes a skipped test as "not ok".
/^not ok .*# SKIP/ { failed-- }
/^Bail out!/ { bailed = $0 }

END {
	if (status == 124)
		print "fail timed out"
	else if (bailed != "")
		print "fail " bailed
	else if (failed)
		print "fail " failed " of " checks " checks failed"
	else if (status != 0)
		print "fail ended with status " status
	else if (!plans)
		print "fail no plan"
	else if (planned != checks)
		print "fail planned " planned " checks and ran " checks + 0
	else if (skips)
		print "skip " skipped
	else if (!checks)
		print "fail checked nothing"
	else
		print "pass " checks
}
