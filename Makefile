# Needs only Python 3.11 or later. To choose one: make demo PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
INSTALLED_DEV := .venv/installed-dev
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt

.PHONY: help demo test test-slow test-all lint
.NOTPARALLEL:

help:
	@echo "make demo      find planted fraud in a local Neo4j"
	@echo "make test      the quick tests"
	@echo "make lint      style, types and the direction of imports"
	@echo "make test-all  lint, the quick tests and the slow ones"

demo: $(INSTALLED)
	$(BIN)/graphad demo

test: $(INSTALLED_DEV)
	$(BIN)/pytest

test-slow: $(INSTALLED_DEV)
	$(BIN)/pytest -m slow

test-all: lint test test-slow

lint: $(INSTALLED_DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# pip arrives last in a new environment, so a half-made one is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "graphad needs Python 3.11 or later, and $(PYTHON) is older or missing." >&2; \
		echo "Name another one: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

$(INSTALLED_DEV): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $(INSTALLED) $@
