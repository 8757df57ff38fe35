# What the tests, linters and benchmarks need besides.
channels: [conda-forge, nodefaults]
dependencies:
  - gtest
  - clang-tools=22
  - python=3.12
  - numpy
  - scipy
  - polars
  - mpmath
  - pytest
  - ruff
  - mypy
