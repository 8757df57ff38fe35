cmake_minimum_required(VERSION 3.25)
project(conjugo VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -fno-math-errno -ffp-contract=fast)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(FastFloat REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/special_functions.hpp REQUIRED)

# What the library's own sources see, and the tests with them. None of it reaches a public header.
add_library(conjugo_internal INTERFACE)
target_include_directories(conjugo_internal INTERFACE src)
target_include_directories(conjugo_internal SYSTEM INTERFACE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(conjugo_internal INTERFACE
  Eigen3::Eigen fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb FastFloat::fast_float)
# One target per vector width. Kernels keep vectors in structs, which rules out the scalable targets.
string(JOIN "|" disabled_targets HWY_SSSE3 HWY_SSE4 HWY_AVX3_DL HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2
  HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128 HWY_RVV)
target_compile_definitions(conjugo_internal INTERFACE "HWY_DISABLED_TARGETS=(${disabled_targets})")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/families/list.inc)
file(STRINGS src/families/list.inc family_sources REGEX "^FAMILY")
list(TRANSFORM family_sources REPLACE "FAMILY\\((.*)\\)" "src/families/\\1.cc")

add_library(conjugo
  src/core/buffer.cc
  src/core/column.cc
  src/core/parallel.cc
  src/core/text.cc
  src/special/scalar.cc
  src/numerics/newton.cc
  src/numerics/octave_table.cc
  src/numerics/quadrature.cc
  src/laws/beta.cc
  src/laws/curved.cc
  src/laws/natural.cc
  src/laws/normal.cc
  src/laws/radial.cc
  src/families/manifold.cc
  src/families/registry.cc
  ${family_sources}
  src/summary/accumulator.cc
  src/summary/keys.cc
  src/summary/rows.cc
  src/fit/adm.cc
  src/fit/bayes.cc
  src/fit/centre.cc
  src/fit/estimates.cc
  src/fit/given_prior.cc
  src/fit/groups.cc
  src/fit/learn.cc
  src/fit/likelihood.cc
  src/fit/maximum_likelihood.cc
  src/fit/problem.cc
  src/fit/scan.cc
  src/fit/slices.cc
  src/api/account.cc
  src/api/fit.cc
  src/api/model.cc
  src/api/prior.cc
  src/api/project.cc
  src/api/results.cc
  src/api/summary.cc
  src/api/table.cc
  src/api/update.cc)
add_library(conjugo::conjugo ALIAS conjugo)
target_include_directories(conjugo PUBLIC include)
target_link_libraries(conjugo PRIVATE conjugo_internal)

find_package(CLI11 REQUIRED)
find_library(DUCKDB_LIBRARY duckdb REQUIRED)

add_executable(conjugo_cli
  src/io/csv_writer.cc
  src/io/database.cc
  src/io/input_file.cc
  src/io/output_file.cc
  src/io/parquet_writer.cc
  src/io/read_ahead.cc
  src/io/reader.cc
  src/cli/command.cc
  src/cli/main.cc
  src/cli/terminal.cc)
set_target_properties(conjugo_cli PROPERTIES OUTPUT_NAME conjugo)
target_compile_definitions(conjugo_cli PRIVATE CONJUGO_VERSION="${PROJECT_VERSION}")
target_link_libraries(conjugo_cli PRIVATE conjugo conjugo_internal CLI11::CLI11 ${DUCKDB_LIBRARY})
set_source_files_properties(src/cli/main.cc PROPERTIES COMPILE_OPTIONS -O1) # option parsing: build time matters more
# GCC 14 sees a false overflow inside fmt when it formats through a bare pointer.
set_source_files_properties(src/io/csv_writer.cc PROPERTIES COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overflow")

add_executable(conjugo_bench EXCLUDE_FROM_ALL bench/in_memory.cc)
add_executable(conjugo_coverage EXCLUDE_FROM_ALL tools/coverage.cc)
target_link_libraries(conjugo_bench PRIVATE conjugo conjugo_internal)
target_link_libraries(conjugo_coverage PRIVATE conjugo conjugo_internal)

find_package(GTest QUIET)
if(GTest_FOUND)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
