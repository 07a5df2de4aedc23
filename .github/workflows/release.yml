# Builds the wheels and Debian packages, tries each on its own platform, and keeps them as
# artifacts of the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  agents:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: |
          sudo apt-get update
          sudo apt-get install -y gcc-aarch64-linux-gnu libc6-dev-arm64-cross
      - run: packaging/agents
      - uses: actions/upload-artifact@v4
        with:
          name: agents
          path: target/agents
          if-no-files-found: error

  packages:
    needs: agents
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, machine: x86_64 }
          - { runner: ubuntu-24.04-arm, machine: aarch64 }
          - { runner: macos-15-intel, machine: x86_64 }
          - { runner: macos-15, machine: aarch64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: agents
          path: agents
      - run: packaging/wheel ${{ matrix.machine }}
        env:
          UNDERSTUDY_EMBED_AGENTS: agents
      - name: Run a module, and a filter that needs Python, from the wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/trial"
          "$RUNNER_TEMP/trial/bin/pip" install "$(echo target/wheels/*.whl)[ansible]"
          cd "$RUNNER_TEMP"
          trial/bin/understudy adhoc localhost -m ping -a 'data={{ [1, 2] | community.general.counter | length }}'
      - if: runner.os == 'Linux'
        run: packaging/deb "$RUNNER_TEMP/trial/bin/understudy"
      - uses: actions/upload-artifact@v4
        with:
          name: understudy-${{ runner.os }}-${{ matrix.machine }}
          path: |
            target/wheels/*.whl
            target/debian/*.deb
          if-no-files-found: error
