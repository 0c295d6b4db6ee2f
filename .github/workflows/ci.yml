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
        command: [demo, test, lint, portability, docs]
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
      - if: matrix.command == 'portability'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./run ${{ matrix.command }}

  # The library, the program and the tests that need no device, with each system's own compiler.
  systems:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: MSVC, runner: windows-latest, shell: bash }
          - { name: MinGW, runner: windows-latest, shell: "msys2 {0}" }
          - { name: macOS, runner: macos-latest, shell: bash }
          - { name: Arm, runner: ubuntu-24.04-arm, shell: bash }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - if: matrix.name == 'MSVC'
        run: |
          vcpkg install opencl cmocka --triplet x64-windows
          prefix=$VCPKG_INSTALLATION_ROOT/installed/x64-windows
          echo "CMAKE_PREFIX_PATH=$prefix" >>"$GITHUB_ENV"
          echo "$prefix/bin" >>"$GITHUB_PATH"
      - if: matrix.name == 'MinGW'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: gcc:p cmake:p ninja:p opencl-headers:p opencl-icd:p cmocka:p
      - if: matrix.name == 'macOS'
        run: brew install cmocka
      - if: matrix.name == 'Arm'
        run: sudo apt-get update && sudo apt-get install -y ocl-icd-opencl-dev pocl-opencl-icd libcmocka-dev
      - run: cmake -S . -B build -DCLMOVE_TESTS=NO_DEVICE -DCLMOVE_MPI=OFF
      - run: cmake --build build --config RelWithDebInfo --parallel 4
      - run: ctest --test-dir build --build-config RelWithDebInfo --output-on-failure --no-tests=error
      - run: cmake --install build --config RelWithDebInfo --prefix installed
      - run: installed/bin/clmove --help
      - if: matrix.name == 'Arm'
        run: installed/bin/clmove selftest

  # pyproject.toml has cibuildwheel's settings.
  wheels:
    name: wheel on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The loader goes where a driver's installer puts it.
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          vcpkg install opencl --triplet x64-windows
          prefix=$VCPKG_INSTALLATION_ROOT/installed/x64-windows
          echo "CMAKE_PREFIX_PATH=$prefix" >>"$GITHUB_ENV"
          cp -n "$prefix/bin/OpenCL.dll" "$SYSTEMROOT/System32"
      - run: pipx run cibuildwheel==4.4.0
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: wheelhouse/*.whl
