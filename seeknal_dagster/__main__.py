"""Starting the command line as a process of its own."""

import gc
import sys


def start() -> None:
    # Most of a short run is imports, whose objects live to the end. Collecting them is wasted.
    gc.set_threshold(200_000)
    # A pipe on Windows would otherwise take only the characters of one code page.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    from seeknal_dagster.cli.app import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
