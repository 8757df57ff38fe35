# The library, its headers, and the files by which find_package(conjugo) finds them.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/conjugo)
install(TARGETS conjugo EXPORT conjugo-targets)
install(DIRECTORY include/conjugo TYPE INCLUDE)
install(EXPORT conjugo-targets NAMESPACE conjugo:: DESTINATION ${package_folder})
write_basic_package_version_file(conjugo-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/conjugo-config.cmake cmake/utf8proc.cmake
  ${PROJECT_BINARY_DIR}/conjugo-config-version.cmake DESTINATION ${package_folder})
if(TARGET conjugo_cli)
  install(TARGETS conjugo_cli)
endif()
