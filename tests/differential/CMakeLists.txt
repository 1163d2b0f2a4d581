file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")
add_library(spry_differential_checks STATIC ${sources})
set_target_properties(spry_differential_checks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(spry_differential_checks PRIVATE -O1)
target_compile_definitions(spry_differential_checks PUBLIC SPRY_SANITIZED=$<BOOL:${SPRY_SANITIZE}>)
target_link_libraries(spry_differential_checks PUBLIC spry_generator spry_test_support)

add_executable(spry_differential main.cpp)
target_link_libraries(spry_differential PRIVATE spry_differential_checks)

spry_test(differential spry_differential_checks)
add_dependencies(differential_test spry_differential)
