# Ubuntu 22.04's python3 is 3.10, and that of macOS 3.9, but a later one may be there by name.
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each $(NEW_ENOUGH) 2>/dev/null && echo $$each && exit; done; echo python3)
BIN := .venv/bin

.PHONY: run test quick lint bench openapi pins redis node_modules

run: .venv/installed $(if $(REDIS_URL),,redis)
	@exec $(BIN)/vingtun up

# Tests start hundreds of processes, and where PYTHONDONTWRITEBYTECODE is set each would compile.
# Files are taken in the order of their paths, which leaves the short ones of tests/unit for last.
test: .venv/installed-dev node_modules redis
	@$(BIN)/python -m compileall -q service workers
	$(BIN)/pytest -n 5 --dist loadfile --no-loadscope-reorder

quick: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal tests/unit

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent --prefix tests/browser lint

bench: .venv/installed redis
	export PATH="$(CURDIR)/$(BIN):$$PATH"; \
	for each in throughput scale live deadlines idle history visitors readers reports players rooms storage audits migrate verify rules; do $(BIN)/python -m bench.$$each || exit; done
	$(BIN)/python -m bench.verify --folder 100

openapi: .venv/installed-dev tests/browser/node_modules
	$(BIN)/python -c "from service.api.openapi import as_yaml; \
		text = as_yaml(); open('openapi.yaml', 'w').write(text)"
	npm run --silent --prefix tests/browser types
	$(BIN)/datamodel-codegen

# Needs uv. Existing pins stay unless pyproject.toml rules them out.
pins:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

redis: .venv/installed
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh deploy/install-redis.sh "$(CURDIR)/.venv"

$(BIN)/pip:
	@$(PYTHON) $(NEW_ENOUGH) || { echo "Vingtun needs Python 3.11 or later. Install one, as with" \
		"'apt install python3.11-venv' or 'brew install python', or name it: make run PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

node_modules: tests/browser/node_modules docs/examples/node_modules

# Without npm, the test that needs it is skipped, except in CI.
%/node_modules: %/package.json
	@if command -v npm >/dev/null; then \
		npm install --prefix $* --silent --no-package-lock --no-audit && touch $@; fi
