"""The UI, in headless Chromium. Set SCREENSHOTS to a folder to keep pictures of it."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live.server import dagster_dev, wait_for
from tests.projects import copy_example

pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "Install Chromium to run this test."
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(viewport={"width": 1900, "height": 1450})
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.add_init_script("localStorage.setItem('communityNux', '1')")
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page
        photograph(page, "last")


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(2500)
        page.screenshot(path=Path(folder, f"{name}.png"))


def see(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def test_materialize_all_and_watch_a_failure(page, tmp_path):
    example = copy_example(tmp_path)
    with dagster_dev(example.root) as server:
        page.goto(f"{server.url}/asset-groups")
        see(page, "daily_revenue")
        page.get_by_role("button", name=re.compile("Materialize all")).click()
        [run] = wait_for(server.runs, "the run to start")
        assert server.finished(run.run_id).is_success
        assert len(server.steps(run.run_id)) == len(server.assets())
        page.reload()
        see(page, re.compile("^Materialized"))
        photograph(page, "graph")

        page.goto(f"{server.url}/assets/transform/sales")
        [(rows,)] = example.rows("SELECT count(*) FROM transform.sales")
        see(page, "Row count")
        see(page, f"{rows:,}")
        see(page, "rows_in")
        photograph(page, "asset")

        example.edit("seeknal/marts/daily_revenue.yml", "sum(margin)", "sum(margn)")
        page.goto(f"{server.url}/runs/{server.launch('seeknal_changed')}")
        see(page, "Failure")  # With no reload, so the page followed the run as it went.
        page.goto(f"{page.url.partition('?')[0]}?logs=type%3ASTEP_FAILURE")
        see(page, 'Referenced column "margn" not found')
        see(page, "sum(margn) AS margin")
        see(page, "Stack Trace")
        photograph(page, "failure")
