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
    # The firmware is linked with Debian's packages here, as it is for the emulator's figures. firmware.yml uses espup.
    container:
      image: rust:1.95-bookworm
      # The emulator's tests make user and network namespaces, each with a TAP device. Docker forbids both by default.
      options: --init --cap-add SYS_ADMIN --security-opt apparmor=unconfined --device /dev/net/tun
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # `cargo xtask public` builds the released commits.
          fetch-depth: 0
      # The clone belongs to the runner's user, and the container runs as root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/twenty48
          key: tools-${{ runner.os }}-${{ hashFiles('xtask/src/tools.rs') }}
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
