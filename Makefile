PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
export PATH := $(CURDIR)/$(BIN):$(PATH)
export QUARTO_PYTHON := $(CURDIR)/$(BIN)/python

.PHONY: paper test check audit parity test-local test-browser test-install bench

paper: .venv/.quarto
	quarto render

test: .venv/.quarto
	$(BIN)/pytest -n 2 --dist loadfile

audit: paper
	$(BIN)/evenhand audit paper.qmd --out _output/paper.qmd-audit
	for format in html pdf docx; do $(BIN)/evenhand audit _output/paper.$$format --data data/open-models || exit; done

# mypy and import-linter cannot follow the package mapping, so they read an installed copy.
check: .venv/.check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed build/lib
	$(INSTALL) --no-deps --target build/typed .
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy -p evenhand
	cd build/typed && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

parity: .venv/.r
	$(BIN)/pytest -m r

test-local: .venv/.quarto .venv-local/.ready
	QUARTO_PYTHON= .venv-local/bin/pytest -m local

test-browser: .venv/.quarto
	$(BIN)/pytest -m browser

test-install: .venv/.quarto
	$(BIN)/pytest -m install

bench: .venv/.quarto .venv/.r .venv-local/.ready .venv-peer/.ready
	for name in estimation intervals throughput scaling crashes mutation render; do $(BIN)/python benchmarks/$$name.py || exit; done
	.venv-local/bin/python benchmarks/local_models.py

.venv/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[test]'
	touch $@

.venv/.check: .venv/.ready
	$(INSTALL) --editable '.[check]'
	touch $@

.venv/.quarto: .venv/.ready
	sh scripts/provide.sh quarto quarto=1.9.38 || $(INSTALL) --editable '.[quarto]'
	touch $@

.venv/.r: .venv/.ready
	sh scripts/provide.sh Rscript r-base r-fixest r-sandwich r-estimatr r-survey r-metafor
	touch $@

.venv-local/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-local
	.venv-local/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[local]' pytest 'transformers[serving]'
	touch $@

.venv-peer/.ready:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet inspect-ai==0.3.298 openai
	touch $@
