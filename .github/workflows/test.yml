# The tests and a quick build, installed as the README says, on the systems that readers use.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: ubuntu-latest, python: "3.11", bin: .venv/bin}
          - {system: macos-latest, python: "3.12", bin: .venv/bin}
          - {system: windows-latest, python: "3.13", bin: .venv/Scripts}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements.lock
      - run: python install.py
      - name: Quick build, with as few open files as a Mac allows
        shell: bash
        run: |
          if [ "$RUNNER_OS" != Windows ]; then ulimit -Sn 256; fi
          ${{ matrix.bin }}/replication build --quick
      - run: ${{ matrix.bin }}/python -m pytest
        shell: bash
        env:
          REPLICATION_BUILD: _build
