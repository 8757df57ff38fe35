# What the R package's own sources need of this build. r/configure copies it.
set(r_libraries "$<TARGET_FILE:conjugo_bridge> $<TARGET_FILE:conjugo>")
foreach(library ${CONJUGO_LIBRARIES})
  string(APPEND r_libraries " $<TARGET_LINKER_FILE:${library}> -Wl,-rpath,$<TARGET_FILE_DIR:${library}>")
endforeach()
# R before 4.3 has no name for C++23.
file(GENERATE OUTPUT Makevars CONTENT "CXX_STD = CXX20
PKG_CPPFLAGS = -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
PKG_CXXFLAGS = $(CXX_VISIBILITY) ${CMAKE_CXX23_EXTENSION_COMPILE_OPTION}
PKG_LIBS = ${r_libraries}
")

# The package is installed into the build folder, from a copy, so that no object lands among the sources.
if(CONJUGO_DEVELOPMENT)
  file(GLOB_RECURSE r_sources CONFIGURE_DEPENDS r/*)
  add_custom_command(OUTPUT r-library/conjugo/DESCRIPTION DEPENDS conjugo_bridge conjugo ${r_sources}
    COMMAND ${CMAKE_COMMAND} -E rm -rf r
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/r r
    COMMAND ${CMAKE_COMMAND} -E env CONJUGO_BUILD=${PROJECT_BINARY_DIR} R CMD INSTALL --library=r-library r)
  add_custom_target(conjugo_r DEPENDS r-library/conjugo/DESCRIPTION)

  # Never built: it tells clang-tidy how R compiles these.
  execute_process(COMMAND Rscript -e "cat(R.home('include'), system.file('include', package = 'cpp11'), sep = ';')"
    OUTPUT_VARIABLE r_includes)
  file(GLOB r_glue CONFIGURE_DEPENDS r/src/*.cc)
  add_library(conjugo_r_glue OBJECT EXCLUDE_FROM_ALL ${r_glue})
  target_include_directories(conjugo_r_glue SYSTEM PRIVATE ${r_includes})
  target_link_libraries(conjugo_r_glue PRIVATE conjugo conjugo_internal)
endif()
