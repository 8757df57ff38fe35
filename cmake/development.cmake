# The tests, benchmarks, tools and examples. None is built unless it is asked for.
foreach(program bench=bench/in_memory bench_laws=bench/laws bench_verbs=bench/verbs coverage=tools/coverage
    robustness=tools/robustness)
  string(REPLACE "=" ";" program ${program})
  list(POP_FRONT program name source)
  add_executable(conjugo_${name} EXCLUDE_FROM_ALL ${source}.cc)
  target_link_libraries(conjugo_${name} PRIVATE conjugo conjugo_internal)
endforeach()
target_link_libraries(conjugo_bench_verbs PRIVATE conjugo_bridge)

add_custom_target(conjugo_examples)
foreach(name adm hierarchy information pearson score)
  add_executable(conjugo_example_${name} EXCLUDE_FROM_ALL examples/kagan/${name}.cc)
  target_link_libraries(conjugo_example_${name} PRIVATE conjugo)
  target_compile_options(conjugo_example_${name} PRIVATE -O0)
  add_dependencies(conjugo_examples conjugo_example_${name})
endforeach()
add_subdirectory(examples/project EXCLUDE_FROM_ALL)
add_dependencies(conjugo_examples rates)

add_library(conjugo_parsers OBJECT EXCLUDE_FROM_ALL tests/fuzz/parsers.cc)
target_compile_options(conjugo_parsers PRIVATE -O1)
target_link_libraries(conjugo_parsers PUBLIC conjugo conjugo_internal)
# Only the `address` preset can link it.
add_executable(conjugo_fuzz EXCLUDE_FROM_ALL tests/fuzz/fuzzer.cc)
target_link_libraries(conjugo_fuzz PRIVATE conjugo_parsers)
target_link_options(conjugo_fuzz PRIVATE -fsanitize=fuzzer)

find_package(GTest QUIET)
if(GTest_FOUND)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
