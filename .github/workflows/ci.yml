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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: esp-rs/xtensa-toolchain@v1.6
        with:
          buildtargets: esp32
          default: false
          override: false
          ldproxy: false
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
