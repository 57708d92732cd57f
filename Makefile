PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint check bench schema

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

run: install
	$(BIN)/niche-tui run $(ARGS)

test: install
	$(BIN)/pytest --numprocesses 2 $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: test lint

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

schema: install
	$(BIN)/python -m niche_tui.session.schema > docs/session.schema.json
