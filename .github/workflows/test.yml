# This workflow has been checked with actionlint, and has not been run.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Use the bash and make that come with macOS
        if: runner.os == 'macOS'
        run: |
          mkdir "$RUNNER_TEMP/stock"
          ln -s /bin/bash /usr/bin/make "$RUNNER_TEMP/stock/"
          echo "$RUNNER_TEMP/stock" >>"$GITHUB_PATH"
      - run: make test

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make docker-test
