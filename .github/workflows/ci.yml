name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Linux (${{ matrix.run }})
    strategy:
      fail-fast: false
      matrix:
        run: [bash .ci/run, make dist-test]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: golang:1.26-bookworm
      # The tests mount disks and make namespaces.
      options: --privileged --init --volume /dev:/dev
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Prepare the container
        run: |
          git config --global --add safe.directory "$PWD"
          sysctl=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
          [ ! -e $sysctl ] || echo 0 >$sysctl
      - run: ${{ matrix.run }}
      - uses: actions/upload-artifact@v4
        if: matrix.run == 'make dist-test'
        with:
          name: dist
          path: dist

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: brew install bash fish git-lfs micromamba pkgconf
      - run: make tools test

  # The packages for macOS are built on Linux, and first run here.
  macos-packages:
    needs: linux
    strategy:
      matrix:
        include:
          - { runner: macos-15, arch: arm64, cpu: arm64 }
          - { runner: macos-15-intel, arch: amd64, cpu: x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Run the demo with the tarball
        run: |
          tar -xzf dist/viberevert-*-darwin-${{ matrix.arch }}.tar.gz --strip-components=1 -C "$RUNNER_TEMP"
          PATH="$RUNNER_TEMP/bin:$PATH" test/demo
      - name: Run the demo with npm
        run: |
          npm install --global --offline ./dist/viberevert-[0-9]*.tgz ./dist/viberevert-darwin-${{ matrix.cpu }}-*.tgz
          test/demo

  release:
    if: github.ref_type == 'tag'
    needs: [linux, macos, macos-packages]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Publish the packages that were tested
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [ ! -f "dist/viberevert-${GITHUB_REF_NAME#v}.tgz" ]; then
            echo "::error::The tag $GITHUB_REF_NAME differs from the version in porcelain/version.go."
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
