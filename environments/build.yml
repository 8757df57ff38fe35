# What the command line needs to build and run.
channels: [conda-forge, nodefaults]
dependencies:
  - gcc_linux-64=16
  - gxx_linux-64=16
  - cmake>=4.4
  - ninja
  - libboost-headers>=1.91
  - eigen=5
  - libhwy=1.4
  - fmt>=12
  - nlohmann_json
  - tbb-devel
  - cli11
  - fast_float
  - muparser
  - libutf8proc
  - libiconv
  - libduckdb=1.5.1
