name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  make:
    name: make ${{ matrix.target }} (Python ${{ matrix.python }})
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: test, python: "3.11" }
          - { target: test-clients, python: "3.11" }
          - { target: test-frameworks, python: "3.11" }
          - { target: test-reference, python: "3.11" }
          - { target: test-core, python: "3.13" }
          - { target: test-core, python: "3.14" }
          - { target: demo, python: "3.12" }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements/*.txt
      - name: Allow the loopback-only network namespace that Ray's tests run in
        if: matrix.target == 'test-clients'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make chromium
        if: matrix.target == 'test'
      - run: make ${{ matrix.target }} CORE_PYTHON=python

  core:
    name: core tests (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: requirements/*.txt
      # As `make test-core`, which needs a POSIX shell.
      - run: python -m pip install --constraint requirements/pinned.txt --editable ".[evaluate,render]" pytest pytest-xdist
      - run: python -m pytest --numprocesses auto --dist loadfile "@tests/core.txt"
