add_library(spry_fuzz_targets STATIC targets.cpp)
target_link_libraries(spry_fuzz_targets PUBLIC spry_test_support)

spry_test(fuzz spry_fuzz_targets)

# The program for tools/fuzz. Other builds only compile it.
if(SPRY_FUZZ)
  add_executable(spry_fuzzer main.cpp mutator.cpp ../validate/mutation.cpp)
  # Else the library would call their unoptimized copies of standard templates.
  foreach(target spry_fuzzer spry_fuzz_targets spry_test_support)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
  target_link_options(spry_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(spry_fuzzer OBJECT main.cpp mutator.cpp)
endif()
target_link_libraries(spry_fuzzer PRIVATE spry_fuzz_targets)
