"""Running a page's examples in order, in the working folder.

A fenced block takes part when a mark follows its language:

    file=PATH    the block is written to that file
    append=PATH  it is added to the end of that file
    run          Python is executed. A console's commands are, and must print what is shown
    exit=N       the same for a console whose commands must end with that status

In shown output `...` stands for any text, and white space and seconds are not compared.
"""

import doctest
import os
import re
import shlex
from pathlib import Path

from tests.projects import cli

_MARKED_BLOCK = re.compile(r"^```(\w+) (\w+)=?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_SECONDS = re.compile(r"\d+\.\d+ s\b")


def marked_blocks(page):
    return _MARKED_BLOCK.findall(page)


def run_examples(page):
    names = {}
    for language, mark, value, text in marked_blocks(page):
        match language, mark:
            case _, "file" | "append":
                Path(value).parent.mkdir(parents=True, exist_ok=True)
                with Path(value).open("w" if mark == "file" else "a") as file:
                    file.write(text)
            case "python", "run":
                exec(text, names)
            case "console", "run" | "exit":
                for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                    _run_command(*step.split("\n", 1), code=int(value or 0))
            case _:
                raise ValueError(f"A {language} block cannot have the mark '{mark}'.")
    return names


def _run_command(command, shown, code):
    match shlex.split(command):
        case ["cd", folder]:
            os.chdir(folder)
        case ["seeknal-dagster", *arguments]:
            result = cli(*arguments, code=code)
            printed = result.err + result.out
            texts = (_SECONDS.sub("0 s", text) for text in (shown, printed))
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(*texts, flags), f"$ {command}\n{printed}"
        case _:
            raise ValueError(f"Cannot run `{command}`.")
