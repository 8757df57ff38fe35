# What the command line needs to build and run.
channels: [conda-forge, nodefaults]
dependencies:
  - gcc_linux-64=14
  - gxx_linux-64=14
  - cmake>=3.25
  - ninja
  - libboost-headers>=1.81
  - eigen=3.4
  - libhwy=1.4
  - fmt
  - nlohmann_json
  - tbb-devel
  - cli11
  - fast_float
  - muparser
  - libutf8proc
  - libiconv
  - libduckdb=1.5.1
