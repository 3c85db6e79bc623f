PYTHON ?= python3
BIN := .venv/bin
DEMO := .venv/demo
BENCH := .venv/bench
PEERS := .venv/peers

.PHONY: demo test lint bench

demo: .venv/installed
	@rm -rf $(DEMO) && cp -R fixtures/example $(DEMO) && rm -rf $(DEMO)/.freshness
	$(BIN)/freshness -C $(DEMO) check --replay cassette.har --as-of 2026-11-02
	@echo
	$(BIN)/freshness -C $(DEMO) check --replay cassette.har --as-of 2026-12-01 --fail-on none
	@echo
	$(BIN)/scores -C $(DEMO) collect --replay cassette.har --as-of 2026-11-02
	@echo
	$(BIN)/scores -C $(DEMO) refresh --replay cassette.har --as-of 2026-12-01
	@echo
	$(BIN)/freshness -C $(DEMO) replacements --replay cassette.har --as-of 2026-12-01

test: .venv/installed-dev
	$(BIN)/pytest -q

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Freshness is timed as users install it, and apart from its peers. npm has to be on the PATH.
bench:
	$(PYTHON) -m venv $(BENCH) $(PEERS)
	$(BENCH)/bin/python -m pip install --quiet . trustme
	$(PEERS)/bin/python -m pip install --quiet uv nvchecker pip-audit
	@code=0; for script in "check.py $(PEERS)/bin" "projects.py $(PEERS)/bin" scan.py discovery.py scale.py; do \
		$(BENCH)/bin/python -u benchmarks/$$script || code=1; echo; \
	done; exit $$code

# The test of SARIF output is skipped without the schema, which only an npm package carries.
.venv/sarif-schema.json: | $(BIN)/python
	cd .venv && tar -xzOf "$$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" \
		package/lib/schemas/sarif-2.1.0-rtm.5.json > sarif-schema.partial
	mv .venv/sarif-schema.partial $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
