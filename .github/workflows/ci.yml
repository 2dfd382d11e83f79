name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - uses: Swatinem/rust-cache@v2
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check licenses sources
          rust-version: ${{ env.RUSTUP_TOOLCHAIN }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - name: Load the VST3 in pedalboard
        run: |
          pip install pedalboard
          cargo xtask bundle --debug
          tests/pedalboard_check.py target/bundled/Hushmark.vst3
      - run: tests/install.sh

  build:
    strategy:
      fail-fast: false
      matrix:
        # An old Linux, so that the binaries run on an old glibc. macos-15 is Apple Silicon.
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      # The other systems run the tests without it.
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends ffmpeg
      - run: cargo test --workspace --locked
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: hushmark-${{ runner.os }}-${{ runner.arch }}
          path: target/dist/*.tar.gz
          if-no-files-found: error
