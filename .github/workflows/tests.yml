name: tests

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 3 * *"  # Monthly, to test new releases of the dependencies.

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: python:3.15  # Debian, which packages Chromium, Firefox and WebKitGTK.
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        versions: [pinned, newest]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # Some tests read the lessons of an earlier release.
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      # The container's user does not own the checkout, so git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run ${{ matrix.versions }}

  windows-and-macos:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    env:
      PIP_CONSTRAINT: ${{ github.workspace }}/constraints.txt
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python start.py test -m "not browser"
