PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test test-slow test-lowest lint check bench schema picture

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# With no ARGS, a seed on which raw fitness stalls within ten seconds, so that there is something to rescue.
run: install
	$(BIN)/niche-tui run $(or $(ARGS),mux11 --treatment raw --seed 6548 --generations 500)

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow" $(ARGS)

test-slow: install
	$(BIN)/pytest --numprocesses 2 -m slow $(ARGS)

# Each "name>=version" in pyproject.toml becomes name==version.
.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	sed -nE 's/^[^"#]*"([A-Za-z0-9_.-]+)>=([0-9.]+).*/\1==\2/p' pyproject.toml > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/constraints.txt --editable ".[test]"
	touch $@

# The snapshots and the schema's exact text belong to the pinned versions.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest --ignore tests/screen/test_look.py \
		--deselect tests/sessions/test_files.py::test_the_published_schema_is_current $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: test test-slow lint

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

picture: install
	$(BIN)/python docs/first_minute.py docs/first-minute.gif

schema: install
	$(BIN)/python -m niche_tui.sessions.schema > docs/session.schema.json
