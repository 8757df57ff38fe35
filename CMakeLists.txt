cmake_minimum_required(VERSION 3.25)
project(conjugo VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Blocks are left uninitialised past their last row, which GCC cannot tell from a fault.
add_compile_options(-Wall -Wextra -Wno-maybe-uninitialized
  -Wno-missing-field-initializers -Wno-psabi -fno-math-errno -ffp-contract=fast)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(muparser REQUIRED)
find_package(TBB REQUIRED)
find_package(FastFloat REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/special_functions.hpp REQUIRED)

# What the library's own sources see, and the tests with them. None of it reaches a public header.
add_library(conjugo_internal INTERFACE)
target_include_directories(conjugo_internal INTERFACE src)
target_include_directories(conjugo_internal SYSTEM INTERFACE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(conjugo_internal INTERFACE
  Eigen3::Eigen fmt::fmt hwy::hwy muparser::muparser nlohmann_json::nlohmann_json TBB::tbb FastFloat::fast_float)
# One target per vector width. Kernels keep vectors in structs, which rules out the scalable targets.
string(JOIN "|" disabled_targets HWY_SSSE3 HWY_SSE4 HWY_AVX3_DL HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2
  HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128 HWY_RVV)
target_compile_definitions(conjugo_internal INTERFACE "HWY_DISABLED_TARGETS=(${disabled_targets})")

# One folder per layer. Each includes only those before it.
set(library_sources "")
foreach(layer core special numerics laws families distributions summary fit analysis api)
  file(GLOB layer_sources CONFIGURE_DEPENDS src/${layer}/*.cc)
  list(APPEND library_sources ${layer_sources})
endforeach()
add_library(conjugo ${library_sources})
add_library(conjugo::conjugo ALIAS conjugo)
target_include_directories(conjugo PUBLIC include)
target_link_libraries(conjugo PRIVATE conjugo_internal)

find_package(CLI11 REQUIRED)
find_library(DUCKDB_LIBRARY duckdb REQUIRED)

file(GLOB command_sources CONFIGURE_DEPENDS src/io/*.cc src/cli/*.cc)
add_executable(conjugo_cli ${command_sources})
set_target_properties(conjugo_cli PROPERTIES OUTPUT_NAME conjugo)
target_compile_definitions(conjugo_cli PRIVATE CONJUGO_VERSION="${PROJECT_VERSION}")
target_link_libraries(conjugo_cli PRIVATE conjugo conjugo_internal CLI11::CLI11 ${DUCKDB_LIBRARY})
# Where no time is spent at run time, the time to build matters more.
file(GLOB light_sources src/cli/main.cc src/cli/flags.cc src/cli/*_verbs.cc src/api/*_quer*.cc src/api/model.cc
  src/api/prior.cc src/api/check.cc src/api/extensions.cc src/api/account.cc src/api/choices.cc
  src/analysis/conformance.cc src/families/own_conditions.cc src/families/own_definition.cc)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)
# GCC 14 sees a false overflow inside fmt when it formats through a bare pointer.
set_source_files_properties(src/io/csv_writer.cc PROPERTIES COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overflow")

add_executable(conjugo_bench EXCLUDE_FROM_ALL bench/in_memory.cc)
add_executable(conjugo_bench_laws EXCLUDE_FROM_ALL bench/laws.cc)
add_executable(conjugo_coverage EXCLUDE_FROM_ALL tools/coverage.cc)
add_executable(conjugo_robustness EXCLUDE_FROM_ALL tools/robustness.cc)
target_link_libraries(conjugo_robustness PRIVATE conjugo conjugo_internal)
target_link_libraries(conjugo_bench PRIVATE conjugo conjugo_internal)
target_link_libraries(conjugo_bench_laws PRIVATE conjugo conjugo_internal)
target_link_libraries(conjugo_coverage PRIVATE conjugo conjugo_internal)

add_custom_target(conjugo_examples)
foreach(name adm hierarchy information pearson score)
  add_executable(conjugo_example_${name} EXCLUDE_FROM_ALL examples/kagan/${name}.cc)
  target_link_libraries(conjugo_example_${name} PRIVATE conjugo)
  target_compile_options(conjugo_example_${name} PRIVATE -O0)
  add_dependencies(conjugo_examples conjugo_example_${name})
endforeach()

find_package(GTest QUIET)
if(GTest_FOUND)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
