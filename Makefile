PYTHON ?= python3
# The newest Python that every dependency has wheels for.
NEWEST_PYTHON ?= python3.13
# `make test TESTS=` runs the slow tests too.
TESTS ?= not slow
RUN = PATH="$(CURDIR)/.venv/bin:$$PATH"

# Packages, and the tools that build them, are installed in the versions that `make lock` chose.
LOCKED = PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt
COMPILE = .venv/bin/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
  --custom-compile-command "make lock"

.PHONY: repro test bench bench-published base lock

repro: .venv/installed
	$(RUN) dvc repro

test: .venv/installed-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) pytest -n 2 --dist worksteal -m "$(TESTS)"

# PROJECT is a project folder that has been through `dvc repro` on GRID.
bench: .venv/installed .venv-mediapipe/installed
	$(RUN) python benchmarks/speed.py "$(PROJECT)" --face-python .venv-mediapipe/bin/python
	$(RUN) python benchmarks/training_speed.py "$(PROJECT)"

# CHECKPOINT is a published model's folder with its `lm`, MODEL the folder converted from it, and
# MOUTHS some videos that are already mouth crops.
bench-published: .venv/installed .venv-espnet/installed
	$(RUN) PYTHONPATH=.venv-espnet python benchmarks/published_speed.py "$(CHECKPOINT)" "$(MODEL)" $(MOUTHS)

# GRID is a folder of the corpus's speakers, and PROJECT a new folder for their crops.
base: .venv/installed
	$(RUN) python scripts/make_base.py "$(GRID)" "$(PROJECT)"

# Keeps each locked version that pyproject.toml still allows; UPGRADE=--upgrade takes the newest.
lock: .venv/installed-dev
	$(COMPILE) $(UPGRADE) --all-extras pyproject.toml --output-file constraints.txt
	$(COMPILE) $(UPGRADE) benchmarks/mediapipe.in --output-file benchmarks/mediapipe.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(LOCKED) .venv/bin/pip install --quiet -e ".[studio]"
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(LOCKED) .venv/bin/pip install --quiet -e ".[dev]"
	touch $@ .venv/installed

.venv-mediapipe/installed: benchmarks/mediapipe.txt
	$(PYTHON) -m venv .venv-mediapipe
	.venv-mediapipe/bin/pip install --quiet -r benchmarks/mediapipe.txt
	touch $@

# Its search needs none of its many dependencies but those that lipscribe has too.
.venv-espnet/installed: .venv/installed
	.venv/bin/pip install --quiet --no-deps --upgrade --target .venv-espnet espnet==202402
	touch $@

# The newest release of every library, but for the gigabytes of torch: it reads and prepares only.
.venv-newest/installed: pyproject.toml
	$(NEWEST_PYTHON) -m venv .venv-newest
	.venv-newest/bin/python -c 'import tomllib; \
	  wanted = tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]; \
	  print(*(line for line in wanted if "torch" not in line), sep="\n")' > .venv-newest/wanted.txt
	.venv-newest/bin/pip install --quiet --no-compile --upgrade -r .venv-newest/wanted.txt
	.venv-newest/bin/pip install --quiet --no-deps -e .
	touch $@
