name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      WEBRAIN: built/${{ matrix.target }}/release/webrain${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build against glibc 2.28, so that the program also starts on older systems
        if: runner.os == 'Linux'
        run: >-
          docker run --rm --volume "$PWD:/source" --volume "$(rustc --print sysroot):/rust:ro" --workdir /source
          "quay.io/pypa/manylinux_2_28_$(uname -m)"
          sh -c "PATH=/rust/bin:\$PATH cargo build --release --locked --target $TARGET --target-dir built"
      - name: Build
        if: runner.os != 'Linux'
        env:
          # The program then needs no Visual C++ runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
        run: cargo build --release --locked --target "$TARGET" --target-dir built
      - name: Check that the tag is the program's version
        run: test "$("$WEBRAIN" --version)" = "webrain ${GITHUB_REF_NAME#v}"
      - run: cargo xtask packages
      # Every platform makes the same launcher. Linux keeps its line endings.
      - if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm "target/packages/webrain-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/packages/*
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: target/packages
          merge-multiple: true
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Add the checksums, the Homebrew formula and server.json
        run: cargo xtask release-files "$GITHUB_REPOSITORY"
      - name: Draft the release, with the newest section of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk '/^## / { section++; next } section == 1' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" target/packages/* --draft --verify-tag --notes-file notes.md
