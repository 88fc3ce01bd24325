PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

export DAGSTER_DISABLE_TELEMETRY := 1

.PHONY: dev test quick lint benchmark constraints

dev: .venv/installed
	$(BIN)/seeknal-dagster dev --path example_project $(ARGS)

# Everything, with real Spark, PostgreSQL, MySQL, MariaDB and Chromium.
test: lint
	.ci/system-packages
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

# Without Spark, servers or a browser.
quick: .venv/installed-dev
	$(BIN)/pytest -n 2 -m "not spark and not slow" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	.ci/system-packages
	$(BIN)/python -m benchmarks $(ARGS)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --extra dev -o constraints.txt pyproject.toml

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[dev]"
	touch $@
