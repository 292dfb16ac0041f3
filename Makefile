PYTHON ?= python3
RUN = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: repro test bench

repro: .venv/installed
	$(RUN) dvc repro

test: .venv/installed-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) pytest -n 2 --dist worksteal

# PROJECT is a project folder that has been through `dvc repro` on GRID.
bench: .venv/installed .venv-mediapipe/installed
	$(RUN) python benchmarks/speed.py "$(PROJECT)" --face-python .venv-mediapipe/bin/python
	$(RUN) python benchmarks/training_speed.py "$(PROJECT)"

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c constraints.txt -e ".[studio]"
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@ .venv/installed

.venv-mediapipe/installed:
	$(PYTHON) -m venv .venv-mediapipe
	.venv-mediapipe/bin/pip install --quiet mediapipe==0.10.21
	touch $@
