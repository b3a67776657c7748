PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEV_READY := .venv/.dev-ready
NODE_READY := node_modules/.package-lock.json
SCRIPTS := bot/web/static bot/demo/static/mini-app.js bot/demo/static/inline.js eslint.config.js tests/page
TEXTS := .venv/texts.pot
LOCK := uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11
TOO_OLD := slidebot needs Python 3.11 or newer: try make PYTHON=python3.11, or install one.

.PHONY: run install test test-slow test-postgres test-page lint bench pictures screenshots translations fixture lock

run: $(READY) ## On Telegram if BOT_TOKEN is set, else in the local chat
	@exec $(BIN)/slidebot --or-demo

install: $(READY) ## Set up or update .venv, and start nothing

test: $(DEV_READY)
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)
	@echo "Left out: the slow tests (make test-slow), the run on PostgreSQL (make test-postgres)"
	@echo "and the tests of the app's JavaScript (make test-page)."

test-slow: $(DEV_READY) ## Real processes, installs, and longer fuzzing
	$(BIN)/pytest -n auto -m slow $(ARGS)

test-postgres: $(DEV_READY) ## Every test with a database, on a PostgreSQL of its own
	$(BIN)/python -m tests.support.postgres $(BIN)/pytest -n auto -m postgres $(ARGS)

test-page: ## The app's strokes, keys, connection and saving, with no browser; needs Node.js 20.11
	node --test tests/page/*.test.js

lint: $(DEV_READY) $(NODE_READY) ## Needs Node.js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint $(SCRIPTS)
	npx prettier --check $(SCRIPTS)
	npx tsc

bench: $(DEV_READY)
	$(BIN)/python -m benchmarks $(ARGS)

pictures: $(DEV_READY) ## Render images/sources/*.svg
	$(BIN)/python -m images.sources.render

screenshots: $(DEV_READY) ## Make the pictures in the docs; needs Chromium
	$(BIN)/python -m docs.screenshots

translations: $(DEV_READY) ## Update every .po file from the source; NEW=de adds a language
	$(BIN)/pybabel -q extract -F babel.cfg --no-location --sort-output -o $(TEXTS) bot
	$(if $(NEW),$(BIN)/pybabel init -i $(TEXTS) -l $(NEW) -o bot/texts/locales/$(NEW).po)
	for po in bot/texts/locales/*.po; do \
		$(BIN)/pybabel update -i $(TEXTS) -l $$(basename $$po .po) -o $$po --width 100 \
			--no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date || exit; \
		$(BIN)/pybabel compile --statistics -i $$po -l $$(basename $$po .po) -o /dev/null 2>&1 | grep translated; \
	done

fixture: $(DEV_READY) ## Keep this version's games and buttons, for every later one to play on
	$(BIN)/python -m tests.fixtures.make

lock: ## Needs uv
	$(LOCK) pyproject.toml --all-extras -o requirements/dev.txt
	$(LOCK) pyproject.toml --no-annotate -c requirements/dev.txt -o requirements/run.txt
	echo 'psycopg[binary]' | $(LOCK) - --no-annotate -c requirements/dev.txt -o requirements/postgres.txt
	echo pillow-heif | $(LOCK) - --no-annotate -c requirements/dev.txt -o requirements/heic.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("$(TOO_OLD)" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

$(READY): pyproject.toml requirements/run.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements/run.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@

$(DEV_READY): $(READY) requirements/dev.txt
	$(BIN)/pip install --quiet -r requirements/dev.txt
	@touch $@

$(NODE_READY): package-lock.json
	npm ci --no-audit --no-fund
