add_executable(conjugo_tests EXCLUDE_FROM_ALL
  api_test.cc
  conjugate_test.cc
  density_test.cc
  family_test.cc
  kagan_test.cc
  law_test.cc
  numerics_test.cc
  parser_test.cc
  property_test.cc
  special_test.cc
  summary_test.cc)
set_target_properties(conjugo_tests PROPERTIES UNITY_BUILD ${CONJUGO_UNITY} UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(special_test.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it is a kernel
target_compile_options(conjugo_tests PRIVATE -O1) # the library does the work
target_include_directories(conjugo_tests PRIVATE .)
target_compile_definitions(conjugo_tests PRIVATE CONJUGO_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(conjugo_tests PRIVATE conjugo_bridge conjugo_parsers GTest::gtest_main)

include(GoogleTest)
gtest_discover_tests(conjugo_tests DISCOVERY_MODE PRE_TEST)
