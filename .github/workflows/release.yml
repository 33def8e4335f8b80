# On a tag, builds the archives and wheels, and puts them in a draft release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest Linux on offer, since a binary needs the glibc that it was built with.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, wheel: wheel }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, wheel: wheel }
          - { runner: macos-15, target: aarch64-apple-darwin, wheel: wheel }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, wheel: wheel }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # So that the binary needs no Visual C++ runtime beside it.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python dev/release.py ${{ matrix.target }} ${{ matrix.wheel }}
      - run: target/${{ matrix.target }}/release/randlab example-run
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/randlab-*

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum randlab-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" randlab-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
