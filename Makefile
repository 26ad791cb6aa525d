# Each target sets up a virtual environment of its own, and rebuilds beamcore when a source changes.
PYTHON ?= python3
# For a build with CUDA: SKBUILD_CMAKE_DEFINE=BEAMCORE_CUDA=ON make clean test
SOURCES := pyproject.toml CMakeLists.txt $(shell find cpp python -type f -not -name '*.pyc')
C_FILES = $(shell find cpp tests bench -name '*.c' -o -name '*.h' -o -name '*.cpp' -o -name '*.hpp' -o -name '*.cu')

.PHONY: demo test test-builds docs lint bench clean

demo: build/venv-demo/installed
	build/venv-demo/bin/beamcore demo --out build/demo --force

test: build/venv-test/installed
	build/venv-test/bin/python -m pytest

test-builds: build/venv-test/tools
	build/venv-test/bin/python -m pytest tests/builds

docs: build/venv-test/tools
	build/venv-test/bin/python -m sphinx --quiet --fail-on-warning --fresh-env docs build/docs

# Needs clang-tidy, and the compile commands that `make test` leaves behind.
lint: export PATH := $(CURDIR)/build/venv-test/bin:$(PATH)
lint: build/venv-test/tools
	ruff check
	ruff format --check
	mypy
	clang-format --dry-run --Werror $(C_FILES)
	nice python .ci/tidy.py

bench: build/venv-demo/installed
	build/venv-demo/bin/python -m bench $(SUITES)

clean:
	rm -rf build

build/venv-test/installed: EXTRAS := [test]
build/venv-%/installed: $(SOURCES)
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install -q ".$(EXTRAS)"
	touch $@

build/venv-test/tools: build/venv-test/installed
	$(@D)/bin/pip install -q $$($(@D)/bin/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['tools'])")
	touch $@
