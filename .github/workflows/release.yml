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
          - { os: ubuntu-22.04, platform: linux-x64 }
          - { os: ubuntu-22.04-arm, platform: linux-arm64 }
          - { os: macos-15-intel, platform: darwin-x64 }
          - { os: macos-15, platform: darwin-arm64 }
          - { os: windows-2022, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      PLATFORM: ${{ matrix.platform }}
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
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo build --profile dist --locked
      - run: '"target/dist/$PROGRAM" explain fixtures/elowen/src/api/users.ts'
      - name: Archive
        run: mkdir dist && tar -czf "dist/whichrules-$PLATFORM.tar.gz" LICENSE README.md whichrules.schema.json -C target/dist "$PROGRAM"
      - name: Wheel
        run: pip install maturin==1.16.0 && maturin build --profile dist --locked --out dist
      - name: npm package
        run: node npm/pack.mjs dist "target/dist/$PROGRAM" "$PLATFORM"
      - name: npm launcher, which is the same for every platform
        if: matrix.platform == 'linux-x64'
        run: node npm/pack.mjs dist
      - name: Extension
        working-directory: editors/vscode
        run: |
          npm ci --ignore-scripts
          npm run package -- "../../target/dist/$PROGRAM" "$PLATFORM"
          mv ./*.vsix ../../dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-22.04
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
