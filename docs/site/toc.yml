root: README
subtrees:
  - caption: Start
    entries:
      - file: docs/install
      - file: docs/tutorial
      - file: docs/troubleshooting
      - file: docs/devito
      - file: docs/migrating
  - caption: Guides
    entries:
      - file: docs/python
      - file: docs/fortran
      - file: docs/copies
      - file: docs/compute
      - file: docs/transfers
      - file: docs/halos
      - file: docs/stencils
      - file: docs/time-loops
      - file: docs/reductions
      - file: docs/scale
      - file: docs/redistribution
      - file: docs/kernels
  - caption: Reference
    entries:
      - glob: docs/*-reference
      - file: docs/ranks
      - file: docs/program
      - file: docs/performance
        entries:
          - glob: docs/performance/*
      - file: CHANGELOG
  - caption: API
    entries:
      - glob: docs/api/*
  - caption: Working on clmove
    entries:
      - file: CONTRIBUTING
      - file: docs/testing
      - file: docs/architecture
        entries:
          - glob: docs/internals/*
