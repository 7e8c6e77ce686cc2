name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --shm-size 1g
    timeout-minutes: 90
    steps:
      # Without git, the checkout would be a plain archive.
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # buildutils/checks/release builds earlier releases.
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: buildutils/test-portably -DTEXELNET_WERROR=OFF

  windows:
    runs-on: windows-2025
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ilammy/msvc-dev-cmd@v1
      # The runner has only OpenGL 1.1, so Mesa's llvmpipe stands in for a GPU.
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: mesa
          create-args: --channel conda-forge mesalib
          init-shell: none
      - run: |
          TEXELNET_OPENGL=$(cygpath "$MAMBA_ROOT_PREFIX")/envs/mesa/Library/bin \
            buildutils/test-portably -DCMAKE_C_COMPILER=cl -DCMAKE_CXX_COMPILER=cl -DTEXELNET_WERROR=OFF
        env:
          GALLIUM_DRIVER: llvmpipe
