"""Run the command line, and `kill -9` it just before or after a call.

Usage: die.py MODULE:FUNCTION before|after NTH_CALL ARGUMENTS...
"""

import itertools
import os
import signal
import sys
from pkgutil import resolve_name

from seeknal_dagster.cli.app import main

target, when, nth, *arguments = sys.argv[1:]
module, _, path = target.partition(":")
*owners, name = path.split(".")
owner = resolve_name(f"{module}:{'.'.join(owners)}")
original, calls = getattr(owner, name), itertools.count(1)


def fatal(*args, **kwargs):
    is_last = next(calls) == int(nth)
    result = None if is_last and when == "before" else original(*args, **kwargs)
    if is_last:
        os.kill(os.getpid(), signal.SIGKILL)
    return result


setattr(owner, name, fatal)
main(arguments)
