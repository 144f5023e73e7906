PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EMULATOR := .venv-bqemulator
PYTEST := $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder --durations 30
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(VENV) --constraint constraints.txt

.PHONY: demo test test-more test-lowest lint bench

demo: $(VENV)/installed
	$(BIN)/judge-anchor demo --dbt

test: $(VENV)/installed
	$(PYTEST)

# The tests that need another engine, Chromium, a model or a fresh install, and the slow ones.
test-more: $(VENV)/more-installed $(EMULATOR)/installed
	$(PYTEST) -m ci_only

# The same tests with each of the library's dependencies at its lower bound.
test-lowest: $(VENV)/installed
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) $(VENV)-lowest
	$(BIN)/uv pip install --quiet --python $(VENV)-lowest --resolution lowest-direct --editable '.[duckdb,postgres]'
	$(BIN)/uv pip install --quiet --python $(VENV)-lowest --editable '.[dev]'
	$(subst $(BIN),$(VENV)-lowest/bin,$(PYTEST))

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models analyses tests/dbt

bench: $(VENV)/installed
	$(BIN)/python -m benchmarks.scale

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv
	$(INSTALL) --editable '.[dev]'
	touch $@

# PyTorch goes through pip, which may be set up to find a build without CUDA. That saves gigabytes.
$(VENV)/more-installed: $(VENV)/installed
	$(BIN)/pip install --quiet --no-deps --no-compile --constraint constraints.txt torch
	$(INSTALL) --editable '.[engine-tests,real-judge]'
	touch $@

# BigQuery's emulator needs an older DuckDB.
$(EMULATOR)/installed: $(VENV)/installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(EMULATOR)
	$(BIN)/uv pip install --quiet --python $(EMULATOR) 'bqemulator==1.4.*' duckdb==1.5.5 duckdb-extension-spatial==1.5.5 numpy
	touch $@
