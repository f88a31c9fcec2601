# On a version tag: an archive, a wheel, an npm package and a .vsix for each platform, attached to a draft release.
name: release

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
          - { os: ubuntu-24.04, platform: linux-x64, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, platform: linux-arm64, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, platform: darwin-x64, target: x86_64-apple-darwin }
          - { os: macos-15, platform: darwin-arm64, target: aarch64-apple-darwin }
          - { os: windows-2025, platform: win32-x64, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      PROGRAM: whichrules${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
      - name: Install the C compiler for a static program
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: cargo build --profile dist --locked --target "$TARGET"
      - run: '"target/$TARGET/dist/$PROGRAM" explain fixtures/elowen/src/api/users.ts'
      - name: Archive
        run: mkdir dist && tar -czf "dist/whichrules-$PLATFORM.tar.gz" LICENSE README.md whichrules.schema.json -C "target/$TARGET/dist" "$PROGRAM"
      - name: Wheel
        run: pip install maturin==1.16.0 && maturin build --profile dist --locked --target "$TARGET" --out dist ${{ runner.os == 'Linux' && '--compatibility manylinux2014 musllinux_1_1' || '' }}
      - name: npm package
        run: node npm/pack.mjs dist "target/$TARGET/dist/$PROGRAM" "$PLATFORM"
      - name: npm launcher, which is the same for every platform
        if: matrix.platform == 'linux-x64'
        run: node npm/pack.mjs dist
      - name: Extension
        working-directory: editors/vscode
        run: |
          npm ci --ignore-scripts
          npm run package -- "../../target/$TARGET/dist/$PROGRAM" "$PLATFORM"
          if [ "$RUNNER_OS" = Linux ]; then npm run package -- "../../target/$TARGET/dist/$PROGRAM" "${PLATFORM/linux/alpine}"; fi
          mv ./*.vsix ../../dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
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
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft dist/*
        env:
          GH_TOKEN: ${{ github.token }}
