# Every target sets up what it needs in .venv. Only Python 3.11 or later and make must be installed.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# pip leaves an editable project uncompiled, which slows its start where Python writes no bytecode.
PRECOMPILE := $(BIN)/python -m compileall -q dsl interpreter

SHIPPED_RULES := $(wildcard games/*.rules games/*.examples games/*/*.rules games/*/*.examples \
                            dsl/rulesrun_dsl/library/*.rules)

GAME ?= games/crew.rules
ARGS ?= $(if $(filter games/crew.rules,$(GAME)),--players 4)

.PHONY: help play test test-all bench lint format catalogues glossary edition clean

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1: \2/p' Makefile

play: $(VENV)/.player ## play The Crew, or another game: make play GAME=hearts ARGS="--seed 7"
	@$(BIN)/rulesrun "$(GAME)" $(ARGS)

test: $(VENV)/.developer ## run the quick suite
	@$(PRECOMPILE)
	$(BIN)/python -m pytest -n auto --dist worksteal

test-all: $(VENV)/.developer ## run the slow tests too
	@$(PRECOMPILE)
	$(BIN)/python -m pytest -n auto --dist worksteal -m "" --ignore tests/benchmarks

bench: $(VENV)/.developer ## run the benchmarks, one at a time
	$(BIN)/python -m pytest -m "" -s tests/benchmarks

lint: $(VENV)/.developer ## check style, types and the order of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/rulesrun format --check $(SHIPPED_RULES)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.developer ## fix what the style check can fix by itself
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/rulesrun format $(SHIPPED_RULES)

catalogues: $(VENV)/.player ## bring the program's own texts into its catalogues, to be translated
	$(BIN)/python -m rulesrun.translation.program_texts

glossary: $(VENV)/.player ## write docs/glossary.md from the entries that the editor shows
	$(BIN)/python -m rulesrun.editor.glossary docs/glossary.md

edition: $(VENV)/.player ## at a release: keep today's shipped games and libraries as the next edition
	$(BIN)/python -m rulesrun_dsl.loading.editions

clean: ## remove the environment and build products
	rm -rf $(VENV) dist .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "rulesrun needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 2; }
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.player: $(VENV)/.created pyproject.toml
	$(PIP) --editable .
	@$(PRECOMPILE)
	@touch $@

$(VENV)/.developer: $(VENV)/.created pyproject.toml
	$(PIP) --editable ".[dev]"
	@$(PRECOMPILE)
	@touch $(VENV)/.player $@
