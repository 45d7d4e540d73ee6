# `make run` and `make test` need only Python 3.11 or later. `make help` lists the rest.
# ARGS goes to the command behind a target: make run ARGS="--port 9000"

VENV := .venv
BIN := $(VENV)/bin
LOCK := requirements.lock
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint $(LOCK)
RUN := $(VENV)/.has-run
DEV := $(VENV)/.has-dev
NODE_MODULES := $(if $(wildcard package.json),node_modules/.package-lock.json)

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help run test lint format tools bench bench-quick bench-long lock

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile

run: $(RUN) ## Serve on http://127.0.0.1:8000
	exec $(BIN)/manille serve $(ARGS)

test: tools lint ## Lint, types, the import check and every test
	$(BIN)/pytest $(ARGS)

lint: $(DEV) ## Lint, types and the import check alone
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(DEV) ## Format the code and mend what ruff can
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

tools: $(NODE_MODULES) ## Install the programs that the tests start, where missing
	@scripts/install-tools.sh git initdb redis-server pgbouncer nginx chromium node npm

bench: $(DEV) bench/boardgameio/node_modules/.package-lock.json ## The benchmark (ARGS=--help)
	@scripts/install-tools.sh initdb redis-server
	$(BIN)/python -m bench $(ARGS)

bench-quick: ## Its main measures in short runs, for tuning
	@$(MAKE) --no-print-directory bench ARGS="--quick $(ARGS)"

bench-long: ## All of it, with 10 million events and the 10-minute memory run
	@$(MAKE) --no-print-directory bench ARGS="--long $(ARGS)"

lock: $(BIN)/python ## Pin new dependencies (ARGS=--upgrade moves every pin)
	@test -x $(BIN)/uv || $(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file $(LOCK) $(ARGS)

$(BIN)/python:
	@scripts/make-venv.sh $(VENV)

$(RUN): pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) --editable ".[solver]"
	@touch $@

$(DEV): pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) --editable ".[solver,dev]"
	@touch $@ $(RUN)

node_modules/.package-lock.json: package.json package-lock.json
	@scripts/install-tools.sh node npm
	npm ci --no-audit --no-fund

%/node_modules/.package-lock.json: %/package.json %/package-lock.json
	@scripts/install-tools.sh node npm
	cd $* && npm ci --no-audit --no-fund --ignore-scripts
