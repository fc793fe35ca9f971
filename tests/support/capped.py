"""Runs the command under a cap on memory and time, for files that might ask for too much."""

import os
import resource

from support.built import command

MEMORY_BYTES = 4_000_000_000
# AddressSanitizer reserves terabytes of addresses, and is many times slower.
SANITIZED = "ONNXFERRY_SANITIZED" in os.environ
CPU_SECONDS = 200 if SANITIZED else 10
# Only a command that waits without working gets this far, however busy the machine.
WALL_SECONDS = 300
BAD_INPUT = 2


def capped_command(*arguments, limits=None, **options):
    """As `command`, under the cap, and under any further `limits` by their number in `resource`."""
    limits = {resource.RLIMIT_CPU: CPU_SECONDS, resource.RLIMIT_CORE: 0} | (limits or {})
    if not SANITIZED:
        limits[resource.RLIMIT_AS] = MEMORY_BYTES

    def cap():
        for kind, limit in limits.items():
            resource.setrlimit(kind, (limit, limit))

    return command(*arguments, preexec_fn=cap, timeout=WALL_SECONDS, errors="replace", **options)


def rejection(*arguments, **options):
    """What the command says, on one line, when it rejects its input under the cap."""
    done = capped_command(*arguments, status=BAD_INPUT, **options)
    return " ".join((done.stdout + done.stderr).split())
