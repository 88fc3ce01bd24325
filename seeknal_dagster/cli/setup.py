"""The commands that put a project into Dagster."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seeknal_dagster.cli import options
from seeknal_dagster.errors import UsageError

_TEMPLATES = Path(__file__).with_name("templates")
_DAGSTER_FOLDER = ".dagster"


def init(
    directory: Annotated[Path | None, Argument(metavar="[DIR]", show_default=False)] = None,
    path: options.ProjectPath = options.HERE,
) -> None:
    """Start a small working project, or add the Dagster files to an existing one."""
    root = (directory or path).expanduser().resolve()
    if root.is_file():
        raise UsageError(f"{root} is a file. Give a folder.")
    is_new = not (root / "seeknal").is_dir()
    for template in ["starter", "dagster"] if is_new else ["dagster"]:
        for name, was_written in _render(template, root, name=root.name).items():
            print(f"created  {name}" if was_written else f"kept     {name}")
    where = "" if root == Path.cwd() else f" --path {directory or path}"
    print(f"\nNext: `seeknal-dagster run{where}` builds it; `seeknal-dagster dev{where}` opens it.")


def dev(
    path: options.ProjectPath = options.HERE,
    port: Annotated[int, Option("--port", "-p")] = 3000,
    host: Annotated[str, Option()] = "127.0.0.1",
) -> None:
    """Open the project in `dagster dev`. Run history is kept in its .dagster folder."""
    bound = options.load(path)
    bound.check()
    project = bound.project
    own_folder = project.root / _DAGSTER_FOLDER
    home = Path(os.environ.get("DAGSTER_HOME") or own_folder).expanduser().resolve()
    _render("dev", own_folder, name=project.name, path=str(path.resolve()), overwrite=True)
    if home == own_folder:
        chosen = project.root / "dagster.yaml"
        config = chosen if chosen.is_file() else _TEMPLATES / "dagster" / "dagster.yaml.jinja"
        (home / "dagster.yaml").write_bytes(config.read_bytes())

    reachable = "127.0.0.1" if host == "0.0.0.0" else host
    variables = {"DAGSTER_HOME": str(home), "SEEKNAL_WEBSERVER_URL": f"http://{reachable}:{port}"}
    command = [sys.executable, "-m", "dagster", "dev", "--host", host, "--port", str(port)]
    command += ["--workspace", str(own_folder / "workspace.yaml")]
    os.chdir(own_folder)
    os.execve(sys.executable, command, os.environ | variables)


def _render(
    template: str, root: Path, *, overwrite: bool = False, **values: str
) -> dict[str, bool]:
    """Write a folder of templates, and say for each file whether it was written."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    # `{{ }}` is left for Seeknal's own placeholders.
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES / template),
        variable_start_string="<<",
        variable_end_string=">>",
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    written = {}
    for source in templates.list_templates(["jinja"]):
        target = root / (name := source.removesuffix(".jinja"))
        written[name] = overwrite or not target.exists()
        if written[name]:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(templates.get_template(source).render(values), encoding="utf-8")
    return written
