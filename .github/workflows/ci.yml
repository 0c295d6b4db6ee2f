name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run:
    name: ./run ${{ matrix.command }}
    strategy:
      fail-fast: false
      matrix:
        command: [demo, test, lint]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # A bare system, so ./run has to install all that it needs.
    container:
      image: debian:12
      # MPI's ranks talk through /dev/shm, and tests/support/tsan.sh turns off address randomisation.
      options: --shm-size=2g --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ./run ${{ matrix.command }}
