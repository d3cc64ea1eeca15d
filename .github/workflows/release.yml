# A tag such as v0.1.0 builds the command line and the VS Code extension for each platform, into a draft release.
name: Release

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
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, so that the programs run on older C libraries.
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: rulelens${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Build the server
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable build --release --locked --package rulelens
      - name: Try it
        run: |
          test "$("target/release/$PROGRAM" --version)" = "rulelens ${GITHUB_REF_NAME#v}"
          "target/release/$PROGRAM" check examples/diagnosis.rulebase
          "target/release/$PROGRAM" test examples/diagnosis.rulebase
      - name: Package it
        run: |
          npm ci --ignore-scripts
          RULELENS_SERVER="target/release/$PROGRAM" node scripts/package-extension.mjs --target "$PLATFORM"
          mkdir packages
          mv target/rulelens.vsix "packages/rulelens-$PLATFORM.vsix"
          tar -czf "packages/rulelens-$PLATFORM.tar.gz" LICENSE-APACHE LICENSE-MIT -C target/release "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: packages/

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum rulelens-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes rulelens-* SHA256SUMS
