# Each target sets up whatever it needs. Only Python 3.11 or later must be there already.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NEED := PYTHON="$(PYTHON)" sh .ci/need

.PHONY: demo test test-full check timing bench soak mutants

demo: $(VENV)/.has-core
	@$(NEED) g++
	$(BIN)/bgseg demo

test: check
	@$(NEED) g++ iverilog tclsh verilator
	$(BIN)/pytest -n 2 -m "not slow"

test-full: check
	@$(NEED) g++ iverilog tclsh verilator git
	PATH="$$(sh .ci/cross-tools):$$PATH" $(BIN)/pytest -n 2

check: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright --pythonpath $(BIN)/python

timing: $(VENV)/.has-ecp5
	$(BIN)/python -m bench.timing

bench: $(VENV)/.has-dev
	@$(NEED) g++
	$(BIN)/python -m bench

soak: $(VENV)/.has-core
	@$(NEED) g++
	PYTHONPATH=tests $(BIN)/python -m faults.soak $(OPTIONS)

mutants: $(VENV)/.has-ecp5
	@$(NEED) g++
	$(BIN)/python -m mutants $(OPTIONS)

$(BIN)/pip:
	@$(NEED) python3-venv
	$(PYTHON) -m venv $(VENV)

extras-dev := [dev,cluster,peers,ecp5]
extras-ecp5 := [ecp5]

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	@echo "Installing bgseg$(extras-$*) and its Python packages into $(VENV)"
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable ".$(extras-$*)"
	@touch $@
