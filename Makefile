PYTHON ?= python3
BASE ?= main
TESTS ?= tests
DECIDERS = mutation/floor drift/decide rules/gate rules/floor_half acceptance/gate acceptance/qa/gate

.PHONY: test lint demo tools matrix floor verdicts

test: lint
	.venv/bin/python -m compileall -q pytest_driftgate
	PYTHONDONTWRITEBYTECODE= .venv/bin/pytest -n auto --dist=loadfile

lint: .venv/.installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

demo: .venv-demo/.installed
	.venv-demo/bin/driftgate demo

# What some tests use, and skip without. The plugins stay out of the venv, where every test would load them.
tools: .venv/.installed
	.venv/bin/pip install --quiet --disable-pip-version-check --upgrade --no-deps --target .tools/plugins \
		pytest-asyncio pytest-django pytest-randomly django asgiref sqlparse
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .tools \
		mutation-testing-report-schema@3.9.0 @microsoft/jest-sarif@1.0.0-beta.0
	command -v actionlint || test -e .tools/actionlint || \
		{ micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/conda" --channel conda-forge actionlint && \
		ln -s conda/bin/actionlint .tools/actionlint; }

matrix: .venv/.installed
	.venv/bin/tox

floor: .venv/.installed
	.venv/bin/pytest $(TESTS) -n auto --mutation-floor --drift-base=$(BASE) --mutation-budget=3600

# Every mutant of the modules that decide verdicts. A clone holds the setting that picks them.
verdicts: .venv/.installed
	rm -rf .tools/verdicts && git clone --quiet . .tools/verdicts
	printf '%s\n' '[mutmut]' 'only_mutate =' $(DECIDERS:%='  pytest_driftgate/%.py') > .tools/verdicts/setup.cfg
	cd .tools/verdicts && ../../.venv/bin/python -m pytest tests/verdicts --mutation-floor --mutation-scope=all \
		--drift-base=HEAD --drift-report=../verdicts.html --drift-report=../verdicts.json
	for name in $(DECIDERS); do \
		grep -A1 '"side": "post"' .tools/verdicts.json | grep -qF "\"path\": \"pytest_driftgate/$$name.py\"" || \
		{ echo "DECIDERS names $$name, which yields no mutant."; exit 1; }; \
	done
	! grep -qE '"status": "(survived|no_tests|inconclusive)"' .tools/verdicts.json || \
		{ echo "Some mutants survive. See .tools/verdicts.html."; exit 1; }

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

.venv-demo/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --disable-pip-version-check --editable .
	touch $@
