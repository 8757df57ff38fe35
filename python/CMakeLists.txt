find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOSTRIP src/module.cc src/values.cc)
target_link_libraries(_core PRIVATE conjugo_command conjugo_internal)
# GCC 16's C++ library is newer than any that a wheel may expect, or than the one that Python has loaded already.
if(SKBUILD)
  target_link_options(_core PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()
install(TARGETS _core LIBRARY DESTINATION conjugo COMPONENT python EXCLUDE_FROM_ALL)

# The build folder holds an importable package, whose Python files are links to the sources.
if(CONJUGO_DEVELOPMENT)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/conjugo)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/conjugo)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} conjugo/*.py)
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
  endforeach()
endif()
