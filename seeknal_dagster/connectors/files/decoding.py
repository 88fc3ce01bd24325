"""Text files as plain UTF-8, which is all that the scanners read."""

import codecs
import gzip
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from seeknal_dagster.connectors.files.source import Source
from seeknal_dagster.errors import BuildError


def plain_file(source: Source, path: Path) -> Path:
    """The file itself if it is uncompressed UTF-8, and otherwise a copy that is."""
    if path.suffix.lower() in (".gz", ".zst") or _codec(source) != "utf-8-sig":
        return plain_copy(source, path)
    return path


def plain_copy(source: Source, path: Path) -> Path:
    """A copy in UTF-8, without a byte order mark."""
    copy = source.scratch_file()
    with open_text(source, path) as text, copy.open("w", encoding="utf-8", newline="") as target:
        target.write(text.read(1).removeprefix("\ufeff"))
        shutil.copyfileobj(text, target)
    return copy


@contextmanager
def open_text(source: Source, path: Path) -> Iterator[IO[str]]:
    """One of the source's files, with its line endings as they are."""
    try:
        with io.TextIOWrapper(_open_bytes(path), _codec(source), newline="") as text:
            yield text
    except UnicodeError as error:
        raise wrong_encoding(source, path, _undecodable_line(source, path)) from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BuildError(f"{source.name_of(path)} cannot be read: {cause}.") from error


def wrong_encoding(source: Source, path: Path, line: int) -> BuildError:
    return BuildError(
        f"{source.name_of(path)}, line {line}: this is not {source.options.encoding} text. "
        "Set `encoding` to the one the file was saved in, such as windows-1252 or utf-16."
    )


def _codec(source: Source) -> str:
    name = codecs.lookup(source.options.encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def _open_bytes(path: Path) -> IO[bytes]:
    match path.suffix.lower():
        case ".gz":
            return cast("IO[bytes]", gzip.open(path))
        case ".zst":
            import pyarrow

            return cast("IO[bytes]", pyarrow.input_stream(path, compression="zstd"))
    return path.open("rb")


def _undecodable_line(source: Source, path: Path) -> int:
    decoder = codecs.getincrementaldecoder(_codec(source))()
    line = 1
    with io.BufferedReader(cast("io.RawIOBase", _open_bytes(path))) as stream:
        for chunk in stream:
            try:
                line += decoder.decode(chunk).count("\n")
            except UnicodeError:
                break
    return line
