name: Packages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux-and-web:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: buildutils/package wheel npm site
      - uses: actions/upload-artifact@v5
        with:
          name: linux-and-web
          path: build/packages
          if-no-files-found: error

  wheel:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: buildutils/package wheel
      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.system }}
          path: build/packages
          if-no-files-found: error

  android:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: 9.6.1
      - run: buildutils/package android
      - uses: actions/upload-artifact@v5
        with:
          name: android
          path: build/packages
          if-no-files-found: error
