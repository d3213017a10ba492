# For a tag such as v0.1.0: binaries, wheels and the sdist, in a draft release. It publishes nothing.
# Before tagging, run .ci/install.sh, which tries every way of installing and is too slow for .ci/run.
# This workflow passes actionlint, but has never run on GitHub. Its ARM and macOS jobs would be the
# first runs on such machines; see docs/install.md#platforms.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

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
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - name: Install the tools
        run: |
          rustup toolchain install 1.100 --profile minimal
          rustup default 1.100
          pip install maturin ziglang cargo-zigbuild

      - name: Build for glibc 2.17
        if: runner.os == 'Linux'
        run: |
          maturin build --locked --release --zig --compatibility manylinux2014 --out dist
          cargo zigbuild --locked --release --package raisweep --target "$TARGET.2.17"
          .ci/glibc.sh "target/$TARGET/release/raisweep"
      - name: Build for macOS
        if: runner.os == 'macOS'
        run: |
          maturin build --locked --release --out dist
          cargo build --locked --release --package raisweep --target "$TARGET"
      - name: Build the sdist
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: maturin sdist --out dist

      - name: Run the binary and the wheel
        run: |
          "target/$TARGET/release/raisweep" demo
          pip install dist/*.whl
          raisweep demo
      - name: Pack the binary, with its man pages and completions
        run: |
          folder=raisweep-$TARGET
          mkdir -p "$folder/completions"
          cp "target/$TARGET/release/raisweep" README.md LICENSE "$folder"
          "$folder/raisweep" man --out "$folder/man1"
          for shell in bash zsh fish; do
            "$folder/raisweep" completions "$shell" >"$folder/completions/raisweep.$shell"
          done
          tar -czf "dist/$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
