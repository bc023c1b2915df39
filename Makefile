PYTHON ?= python3
BIN := .venv/bin
# The release that the tests and figures are from.
TORCH := torch==2.13.0

.PHONY: install test lint check-package

install: .venv/installed

.venv/installed: setup.cfg pyproject.toml
	@echo "Setting up .venv, which takes a few minutes the first time."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) --editable '.[dev,demo]'
	touch $@

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-package: install
	bash .ci/check-package $(TORCH)
