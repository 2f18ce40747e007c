PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow test-findings test-browsers test-spark test-recipes test-install lint bench simulate schema

demo: $(VENV)/installed
	$(BIN)/reportgen demo --to output

test: $(VENV)/with-test $(VENV)/installed
	$(BIN)/pytest -n 2

test-slow: $(VENV)/with-test $(VENV)/installed
	$(BIN)/pytest -n 2 -m 'slow and not spark and not firefox and not axe'

# Readers act on the findings, so their own tests must reach every branch.
SENTENCES := wording sentences threshold_sentences section_sentences review_sentences fold_sentences \
	label_sentences
test-findings: $(VENV)/with-test $(VENV)/installed
	$(BIN)/pytest -n 2 tests/findings --cov=reportgen/findings $(SENTENCES:%=--cov=reportgen.render.text.%) \
		--cov-branch --cov-report=term-missing --cov-fail-under=100

# The page's tests again in Firefox, and axe-core's audit of each kind of page.
test-browsers: $(VENV)/with-test $(VENV)/installed node_modules
	$(BIN)/pytest -n 2 -m 'firefox or axe' tests/render/page tests/render/test_look.py

test-spark: $(VENV)/with-test $(VENV)/with-spark $(VENV)/installed
	SPARK_LOCAL_IP=127.0.0.1 $(BIN)/pytest -m spark

test-recipes: $(VENV)/with-test $(VENV)/with-recipes $(VENV)/installed
	$(BIN)/pytest -m recipes tests/test_recipes.py

test-install: $(VENV)/with-test $(VENV)/with-lint $(VENV)/installed
	$(BIN)/pytest -m install

lint: $(VENV)/with-test $(VENV)/with-lint $(VENV)/installed node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx tsc
	npx biome check --error-on-warnings

bench: $(VENV)/with-test $(VENV)/with-bench $(VENV)/installed
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

simulate: $(VENV)/installed
	PYTHONPATH=tests $(BIN)/python -m simulations.coverage $(ARGS)
	PYTHONPATH=tests $(BIN)/python -m simulations.margins --positives 20 100 $(ARGS)
	PYTHONPATH=tests $(BIN)/python -m simulations.tuning --positives 40 --runs 400
	PYTHONPATH=tests $(BIN)/python -m simulations.hard_tables
	PYTHONPATH=tests $(BIN)/python -m simulations.what_ifs
	PYTHONPATH=tests $(BIN)/python -m simulations.slices
	PYTHONPATH=tests $(BIN)/python -m simulations.saved_pairs
	PYTHONPATH=tests $(BIN)/python -m simulations.false_losses
	PYTHONPATH=tests $(BIN)/python -m simulations.labels_and_folds
	PYTHONPATH=tests $(BIN)/python -m simulations.subsample
	$(BIN)/python tests/simulations/false_alarms.py

schema: $(VENV)/installed
	$(BIN)/python -c "import json, msgspec, reportgen.document as d; \
	print(json.dumps(msgspec.json.schema(d.Evaluation), indent=1))" > docs/report.schema.json

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml hatch_build.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@ $(VENV)/installed

node_modules: package.json
	npm install --no-audit --no-fund --silent
	@touch $@
