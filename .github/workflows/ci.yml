# Runs the tests and linters, and tries the Action on the example project.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/action sandbox
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install --requirement scripts/requirements-runner.txt
      - run: patch -p1 <../changes/refactor.diff
        working-directory: examples/shop
      - id: verdiff
        uses: ./
        with:
          base: HEAD
          working-directory: examples/shop
      - run: test "$VERDICT" = SAFE
        env:
          VERDICT: ${{ steps.verdiff.outputs.verdict }}
