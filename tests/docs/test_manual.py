"""The manual says what the product does."""

import re
from datetime import UTC, datetime

import dagster as dg
import pytest
import typer

import seeknal_dagster
from seeknal_dagster.cli.app import app
from seeknal_dagster.project.settings import Settings
from tests.docs.examples import marked_blocks, run_examples
from tests.projects import CHECKOUT, Project

DOCS = CHECKOUT / "docs"
PAGES = [*CHECKOUT.glob("*.md"), *sorted(DOCS.glob("*.md"))]


def name(page):
    return page.name


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", without_code) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [p for p in PAGES if marked_blocks(p.read_text())], ids=name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for value in run_examples(page.read_text()).values():
        if isinstance(value, dg.Definitions):
            dg.Definitions.validate_loadable(value)


def test_other_output_than_is_shown_fails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="created"):
        run_examples("```console run\n$ seeknal-dagster init\nkept ...\n```")


def test_the_tutorials_schedule_builds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples((DOCS / "getting-started.md").read_text())
    shop = Project(tmp_path / "shop")
    shop.edit("data/customers.csv", "cy@example.com,gold", "cy@example.com,basic")
    defs = seeknal_dagster.build_definitions(shop.root)
    schedule = defs.resolve_schedule_def("nightly")
    night = dg.build_schedule_context(scheduled_execution_time=datetime(2026, 3, 8, 2, tzinfo=UTC))
    [request] = schedule.evaluate_tick(night).run_requests
    job = defs.resolve_job_def(schedule.job_name)
    assert job.execute_in_process(run_config=request.run_config).success
    versions = "SELECT tier, start_date::DATE FROM transform.customer_history WHERE customer_id = 3"
    assert sorted(shop.rows(versions)) == [("basic", "2026-03-08"), ("gold", "2026-03-07")]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_resolve(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    pages = {f"docs/{page.name}" for page in DOCS.glob("*.md")}
    assert pages - set(links(CHECKOUT / "README.md")) == set()


@pytest.mark.parametrize("command", typer.main.get_command(app).commands.values(), ids=name)
def test_every_command_and_option_is_described(command):
    page = (DOCS / "command-line.md").read_text()
    [row] = re.findall(rf"^\| `{command.name}[ `].*", page, flags=re.MULTILINE)
    groups = re.findall(r"\[(\w+)\]\(#\w+\)", row)
    sections = [page.split(f"## {group.title()}\n")[1].split("\n## ")[0] for group in groups]
    described = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join([row, *sections])))
    options = {option for param in command.params for option in param.opts if option[0] == "-"}
    assert options - {"--path"} == described


@pytest.mark.parametrize(
    ("page", "names"),
    [("project-format.md", Settings.model_fields), ("python-api.md", seeknal_dagster.__all__)],
    ids=["settings", "exports"],
)
def test_every_name_is_described(page, names):
    text = (DOCS / page).read_text()
    assert [each for each in names if not re.search(rf"`{each}\b", text)] == []
