# What the tests, linters and benchmarks need besides.
channels: [conda-forge, nodefaults]
dependencies:
  - gtest
  - clang-tools=22
  - clang-22 # for the built-in headers that clang-tidy needs
  - python=3.12
  - numpy
  - scipy
  - polars
  - mpmath
  - pytest
  - pytest-xdist
  - statsmodels
  - ruff
  - mypy
