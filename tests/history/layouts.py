"""Making the few rows of a test take the layout of a large table."""

import pytest

from seeknal_dagster.kinds.history import patching


def patch_small_tables(monkeypatch):
    monkeypatch.setattr(patching, "SMALLEST_BASE", 1)
    monkeypatch.setattr(patching, "LARGEST_SHARE", 1)


@pytest.fixture(params=["rewritten", "patched"])
def either_layout(request, monkeypatch):
    if request.param == "patched":
        patch_small_tables(monkeypatch)
