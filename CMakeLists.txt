cmake_minimum_required(VERSION 4.4)
project(conjugo VERSION 0.1.0 LANGUAGES CXX)
include(GNUInstallDirs)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "conjugo needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

option(CONJUGO_DEVELOPMENT "Add the tests, benchmarks, tools and examples" OFF)
option(CONJUGO_PYTHON "Build the Python extension" OFF)
option(CONJUGO_R "Write the Makevars with which the R package links to this build" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(cmake/dependencies.cmake)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# Blocks are left uninitialised past their last row, which GCC cannot tell from a fault.
add_compile_options(-Wall -Wextra -Wno-maybe-uninitialized
  -Wno-missing-field-initializers -Wno-psabi -fno-math-errno -ffp-contract=fast)

# What the library's own sources see, and the tests with them. None of it reaches a public header.
add_library(conjugo_internal INTERFACE)
target_include_directories(conjugo_internal INTERFACE src)
target_link_libraries(conjugo_internal INTERFACE conjugo_headers ${CONJUGO_LIBRARIES})
# One target per vector width: HWY_AVX3 - 1 is every refinement of AVX-512. Kernels keep vectors in structs, which rules
# out the scalable targets.
string(JOIN "|" disabled_targets HWY_SSSE3 HWY_SSE4 "(HWY_AVX3-1)" HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128 HWY_RVV)
target_compile_definitions(conjugo_internal INTERFACE "HWY_DISABLED_TARGETS=(${disabled_targets})")

# Each of these files becomes a string literal, in FILE.inc.
foreach(text io/workbook.py report/page.html report/page.css report/page.js report/vega/vega-embed.js report/vega/LICENSE)
  file(READ src/${text} content)
  file(CONFIGURE OUTPUT embedded/${text}.inc CONTENT "R\"embedded(@content@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${text})
endforeach()
target_include_directories(conjugo_internal INTERFACE ${PROJECT_BINARY_DIR}/embedded)

# Where no time is spent at run time, the time to build matters more.
file(GLOB light_sources CONFIGURE_DEPENDS src/verbs/*.cc src/bridge/*_functions.cc src/bridge/json.cc src/bridge/host.cc
  src/cluster/driver.cc src/cluster/wire.cc src/report/*.cc src/api/*_quer*.cc src/api/stored_summary.cc src/api/merge.cc
  src/api/power.cc src/api/borrow.cc src/api/predict.cc src/api/diagnostics.cc src/api/model.cc src/api/prior.cc
  src/api/check.cc src/api/extensions.cc src/api/model_fit.cc src/api/account.cc src/api/choices.cc
  src/analysis/conformance.cc
  src/families/own_conditions.cc src/families/own_definition.cc)

# One folder per layer. Each includes only those before it. A layer is compiled as one file, which halves a first build.
# A kernel includes itself once for each vector width, so it stands alone; but the families' many small ones are joined.
option(CONJUGO_UNITY "Compile each layer as one file. Turn it off to rebuild sooner after an edit" ON)
function(conjugo_part target kind)
  add_library(${target} ${kind} ${ARGN})
  target_include_directories(${target} PRIVATE include)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:conjugo_internal>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CONJUGO_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
function(conjugo_layers target)
  foreach(layer ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS src/${layer}/*.cc)
    foreach(source ${sources})
      file(STRINGS ${source} kernel REGEX HWY_TARGET_INCLUDE)
      if(NOT kernel)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
      endif()
      if(kernel AND CONJUGO_UNITY AND layer STREQUAL families)
        string(APPEND family_kernels "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
      elseif(source IN_LIST light_sources)
        list(APPEND light ${source})
      else()
        list(APPEND heavy ${source})
      endif()
    endforeach()
  endforeach()
  if(family_kernels)
    configure_file(cmake/family_kernels.cc.in embedded/family_kernels.cc @ONLY)
    list(PREPEND heavy ${PROJECT_BINARY_DIR}/embedded/family_kernels.cc)
  endif()
  conjugo_part(${target} STATIC ${heavy})
  if(light)
    conjugo_part(${target}_light "OBJECT;EXCLUDE_FROM_ALL" ${light})
    target_compile_options(${target}_light PRIVATE -O1)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_light>)
  endif()
endfunction()

conjugo_layers(conjugo core special numerics laws families distributions summary fit analysis api report)
add_library(conjugo::conjugo ALIAS conjugo)
target_compile_features(conjugo PUBLIC cxx_std_23)
target_include_directories(conjugo PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(conjugo PRIVATE ${CONJUGO_LIBRARIES})

conjugo_layers(conjugo_bridge cluster verbs bridge)
set_target_properties(conjugo_bridge PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(conjugo_bridge PUBLIC conjugo)

# DuckDB is loaded when the command runs: the installed library, or else the one in its Python package.
find_library(DUCKDB_LIBRARY duckdb)
if(CONJUGO_PYTHON OR (DUCKDB_LIBRARY AND PROJECT_IS_TOP_LEVEL AND NOT CONJUGO_R) OR CONJUGO_DEVELOPMENT)
  add_library(conjugo_flags INTERFACE)
  conjugo_headers(conjugo_flags cli11 CLI/CLI.hpp include github.com/CLIUtils/CLI11/archive v2.7.2)
  conjugo_layers(conjugo_command io cli)
  target_compile_definitions(conjugo_command PUBLIC CONJUGO_VERSION="${PROJECT_VERSION}")
  target_link_libraries(conjugo_command PUBLIC conjugo_bridge PRIVATE conjugo_flags ${CMAKE_DL_LIBS})
  # iconv is in the C library, but a libiconv that is installed hides that one's header.
  find_library(ICONV_LIBRARY iconv)
  target_link_libraries(conjugo_command PRIVATE $<$<BOOL:${ICONV_LIBRARY}>:${ICONV_LIBRARY}>)
  if(DUCKDB_LIBRARY AND NOT SKBUILD)
    add_executable(conjugo_cli src/main.cc)
    set_target_properties(conjugo_cli PROPERTIES OUTPUT_NAME conjugo)
    target_compile_definitions(conjugo_cli PRIVATE CONJUGO_DUCKDB="${DUCKDB_LIBRARY}")
    target_link_libraries(conjugo_cli PRIVATE conjugo_command conjugo_internal)
  endif()
endif()

set_source_files_properties(src/cli/main.cc PROPERTIES COMPILE_OPTIONS -O1)
# GCC sees a false overflow inside fmt when it formats through a bare pointer.
set_source_files_properties(src/io/csv_writer.cc PROPERTIES COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overflow")

if(CONJUGO_PYTHON)
  add_subdirectory(python)
endif()
if(CONJUGO_R)
  include(cmake/r.cmake)
endif()
if(CONJUGO_DEVELOPMENT)
  include(cmake/development.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/install.cmake)
endif()
