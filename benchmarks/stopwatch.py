"""Runs a command, then prints its exit status, seconds and peak bytes.

Linux counts a parent's memory into its child's peak, so this small process stands in between.
"""

import os
import sys
import time

start = time.perf_counter()
to_stderr = [(os.POSIX_SPAWN_DUP2, sys.stderr.fileno(), sys.stdout.fileno())]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=to_stderr)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss * 1024)
