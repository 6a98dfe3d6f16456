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
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # `cargo xtask public` builds the released commits.
          fetch-depth: 0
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
      - uses: actions/cache@v4
        with:
          path: ~/.cache/twenty48
          key: tools-${{ runner.os }}-${{ hashFiles('xtask/src/tools.rs') }}
      # The emulator's tests make a network of their own in a user namespace, which Ubuntu forbids by default.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - name: Run the tests
        run: |
          # The tests open many sockets at once, and macOS allows a process 256 by default.
          [[ $RUNNER_OS != macOS ]] || ulimit -n 10240
          cargo test --locked --workspace --no-fail-fast
