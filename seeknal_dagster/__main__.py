"""Starting the command line as a process of its own."""

import gc


def start() -> None:
    # Most of a short run is imports, whose objects live to the end. Collecting them is wasted.
    gc.set_threshold(200_000)
    from seeknal_dagster.cli.app import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
