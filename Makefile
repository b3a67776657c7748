PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEV_READY := .venv/.dev-ready
LOCK := uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 pyproject.toml
TOO_OLD := slidebot needs Python 3.11 or newer: try make PYTHON=python3.11, or install one.

.PHONY: run test lint bench pictures screenshots translations lock

run: $(READY) ## On Telegram if BOT_TOKEN is set, else in the local chat
	@exec $(BIN)/slidebot --or-demo

test: $(DEV_READY)
	$(BIN)/pytest -n auto $(ARGS)

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(DEV_READY)
	$(BIN)/python -m benchmarks $(ARGS)

pictures: $(DEV_READY) ## Render images/sources/*.svg
	$(BIN)/python -m images.sources.render

screenshots: $(DEV_READY) ## Make the pictures in the docs; needs Chromium
	$(BIN)/python -m docs.screenshots

translations: $(DEV_READY) ## Update every .po file from the source; NEW=de adds a language
	$(BIN)/python -m bot.chat.locales $(NEW)

lock: ## Needs uv
	$(LOCK) --all-extras -o requirements/dev.txt
	$(LOCK) --no-annotate -c requirements/dev.txt -o requirements/run.txt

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
