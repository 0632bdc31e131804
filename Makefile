PYTHON ?= python3
FILE ?=
COMPILE = .venv/bin/python -m compileall -q atena_tui models parsers sample_logs

.PHONY: run test lint

run: .venv/.run
	.venv/bin/atena-tui $(if $(FILE),"$(FILE)")

test: .venv/.dev
	.venv/bin/pytest -q

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	$(COMPILE)
	touch $@

# The shipped agents were trained with this release of torch.
.venv/.dev: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet torch==2.13.0
	.venv/bin/pip install --quiet --editable ".[train,dev]"
	$(COMPILE)
	touch $@ .venv/.run
