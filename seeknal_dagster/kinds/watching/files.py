"""The files behind a path that code names."""

import glob
from pathlib import Path


def matching_files(pattern: str, root: Path) -> list[Path]:
    pattern = str(Path(pattern).expanduser()) if pattern.startswith("~/") else pattern
    names = glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)  # noqa: PTH207
    paths = [root / name for name in names]
    below = [file for path in paths if path.is_dir() for file in path.rglob("*")]
    return [path for path in (*paths, *below) if path.is_file()]
