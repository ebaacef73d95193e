# Each target sets up whatever it needs. Only Python 3.11 or later must be there already.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NEED := PYTHON="$(PYTHON)" sh .ci/need
TEST_TOOLS := g++ iverilog tclsh verilator opensta gcc-riscv64-unknown-elf

.PHONY: demo test test-full test-exhaustive test-floors check timing bench soak mutants

demo: $(VENV)/.has-core
	@$(NEED) g++
	$(BIN)/bgseg demo

test: check
	@$(NEED) $(TEST_TOOLS)
	$(BIN)/pytest -n 2 -m "not slow"

test-full: check test-floors
	@$(NEED) $(TEST_TOOLS) git
	PATH="$$(sh .ci/cross-tools):$$PATH" $(BIN)/pytest -n 2 --dist worksteal -m "not exhaustive"

test-exhaustive: $(VENV)/.has-dev
	@$(NEED) $(TEST_TOOLS)
	$(BIN)/pytest -n 2 --dist worksteal -m exhaustive

# The software's quick tests, with every dependency at the lowest version that pyproject.toml allows.
test-floors: $(VENV)/floors/.ready
	@$(NEED) $(TEST_TOOLS)
	$(VENV)/floors/bin/pytest -n 2 -m "not slow" --ignore tests/hdl --ignore tests/faults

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

mutants: $(VENV)/.has-dev
	@$(NEED) g++ verilator
	PYTHONPATH=tests $(BIN)/python -m mutants $(OPTIONS)

$(BIN)/pip:
	@$(NEED) python3-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/floors/.ready: pyproject.toml .ci/floors | $(BIN)/pip
	$(PYTHON) -m venv $(@D)
	$(PYTHON) .ci/floors >$(@D)/constraints.txt
	$(@D)/bin/pip install --quiet --disable-pip-version-check \
		--constraint $(@D)/constraints.txt --editable ".$(extras-dev)"
	@touch $@

extras-dev := [dev,cluster,peers,ecp5]
extras-ecp5 := [ecp5]

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	@echo "Installing bgseg$(extras-$*) and its Python packages into $(VENV)"
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".$(extras-$*)"
	@touch $@
