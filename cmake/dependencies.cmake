# Each dependency is the installed one if there is one, and else a pinned release that is fetched and built.
include(FetchContent)
option(CONJUGO_FETCH "Fetch the dependencies that are not installed" ON)

macro(conjugo_fetch name repository tag)
  if(NOT CONJUGO_FETCH)
    message(FATAL_ERROR "conjugo needs ${name}, which is not installed. See docs/install.md.")
  endif()
  message(STATUS "${name} is not installed: fetching ${tag}. docs/install.md lists the packages that spare this.")
  FetchContent_Declare(${name} URL https://${repository}/${tag}.tar.gz SYSTEM ${ARGN})
  FetchContent_MakeAvailable(${name})
endmacro()

# A library that is compiled. `settings` are the NAME=VALUE options of its own build.
function(conjugo_library name version target repository tag)
  if(NOT TARGET ${target})
    find_package(${name} ${version} CONFIG QUIET GLOBAL)
  endif()
  if(TARGET ${target})
    return()
  endif()
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  foreach(setting ${ARGN})
    string(REPLACE "=" ";" pair ${setting})
    set(${pair} CACHE BOOL "")
  endforeach()
  conjugo_fetch(${name} ${repository} ${tag})
  if(NOT TARGET ${target})
    add_library(${target} ALIAS ${name})
  endif()
endfunction()

# A library of headers alone, which are in `folder` of its release.
function(conjugo_headers target name header folder repository tag)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  if(NOT ${name}_INCLUDE_DIR)
    conjugo_fetch(${name} ${repository} ${tag} SOURCE_SUBDIR no-build)
    set(${name}_INCLUDE_DIR ${${name}_SOURCE_DIR}/${folder})
  endif()
  target_include_directories(${target} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

conjugo_library(fmt 9 fmt::fmt github.com/fmtlib/fmt/archive 12.2.0 FMT_INSTALL=ON)
conjugo_library(hwy "" hwy::hwy github.com/google/highway/archive 1.4.0
  HWY_ENABLE_TESTS=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_CONTRIB=OFF)
conjugo_library(muparser "" muparser::muparser github.com/beltoforion/muparser/archive v2.3.5
  ENABLE_SAMPLES=OFF ENABLE_OPENMP=OFF BUILD_TESTING=OFF)
conjugo_library(TBB "" TBB::tbb github.com/uxlfoundation/oneTBB/archive v2023.1.0
  TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF)
include(${CMAKE_CURRENT_LIST_DIR}/utf8proc.cmake)
conjugo_library(utf8proc "" utf8proc::utf8proc github.com/JuliaStrings/utf8proc/archive v2.11.3)
set(CONJUGO_LIBRARIES fmt::fmt hwy::hwy muparser::muparser TBB::tbb utf8proc::utf8proc)

add_library(conjugo_headers INTERFACE)
conjugo_headers(conjugo_headers eigen3 Eigen/Core . gitlab.com/libeigen/eigen/-/archive/5.0.1 eigen-5.0.1)
conjugo_headers(conjugo_headers json nlohmann/json.hpp include github.com/nlohmann/json/archive v3.12.0)
conjugo_headers(conjugo_headers fast_float fast_float/fast_float.h include github.com/fastfloat/fast_float/archive v8.1.0)
conjugo_headers(conjugo_headers boost boost/math/special_functions.hpp .
  archives.boost.io/release/1.91.0/source boost_1_91_0)
