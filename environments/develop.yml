# What the Python and R packages, the tests, the linters and the benchmarks need besides.
channels: [conda-forge, nodefaults]
dependencies:
  - gtest
  - clang-tools=22
  - clang-22 # for the built-in headers that clang-tidy needs
  - python=3.12
  - nanobind
  - numpy
  - narwhals
  - python-duckdb=1.5.1
  - scipy
  - polars
  - pandas
  - pyarrow-core
  - scikit-learn
  - mpmath
  - pytest
  - pytest-xdist
  - statsmodels
  - ruff
  - mypy
  - r-base=4.4
  - r-cpp11
  - r-generics
  - r-nanoarrow
  - r-testthat
  - r-lintr
  - r-metafor
