# Tests every change on Linux and macOS, and builds each archive on its own platform, as sound needs cgo.
# A run's artifact `release` has all the packages and their SHA256SUMS. A tag gives them its version.
name: ci

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  VERSION: ${{ github.ref_type == 'tag' && github.ref_name || format('v0.0.0-ci.{0}', github.run_number) }}

jobs:
  test-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the linter tells new lines from old by the history, and .ci/tools builds v0.1.0 from it
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
          cache: false # root has caches of its own
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run all checks, as root for the stories' network namespaces and cgroups
        run: sudo env "PATH=$PATH" .ci/run

  test-macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: go vet -tags e2e ./...
      - run: go test -timeout 30m ./...

  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: .ci/release "$VERSION" dist "$(go env GOHOSTOS)/$(go env GOHOSTARCH)"
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.runner }}
          path: dist/teamroom_*
          if-no-files-found: error
          retention-days: 1

  release:
    needs: [test-linux, test-macos, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: packages-*
          merge-multiple: true
      - name: See that no platform is missing, and sum all the packages
        run: |
          ls "teamroom_${VERSION#v}"_{linux,darwin}_{amd64,arm64}.tar.gz
          shasum -a 256 teamroom_* | tee SHA256SUMS
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: .
          if-no-files-found: error
