"""A real full disk: a small tmpfs, in a mount namespace that needs no root."""

import subprocess
import sys

import pytest

SCRIPT = """
set -e
cp -a warehouse saved
mount -t tmpfs -o size=4m none warehouse
cp -a saved/. warehouse
head -c "$2" /dev/zero > warehouse/spare
cat /dev/zero > warehouse/filler 2> /dev/null || rm warehouse/spare
"$1" -m seeknal_dagster run && status=0 || status=$?
rm -r saved && cp -a warehouse/_seeknal saved && umount warehouse
rm -r warehouse/_seeknal && mv saved warehouse/_seeknal
exit $status
"""


@pytest.mark.parametrize("free_bytes", [0, 70_000, 130_000, 1_000_000])
def test_a_full_disk(ledger, project, free_bytes):
    ledger.load(2)
    project.transform("large", "SELECT md5(i::VARCHAR) FROM range(100_000) t(i)", "source.day")
    command = ["unshare", "-Urm", "sh", "-c", SCRIPT, "sh", sys.executable, str(free_bytes)]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert "Traceback" not in done.stderr
    assert any(words in done.stderr for words in ("No space left", "disk is full", "disk I/O"))
    ledger.assert_each_is_at_day_1_or_2()
    ledger.assert_the_next_run_finishes()
