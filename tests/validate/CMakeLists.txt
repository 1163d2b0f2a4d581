add_library(spry_mutation STATIC mutation.cpp comparison.cpp)
target_link_libraries(spry_mutation PUBLIC spry_test_support)

add_executable(spry_mutants mutants_main.cpp)
target_include_directories(spry_mutants PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(spry_mutants PRIVATE spry_mutation spry_cli_parser)

spry_test(validate spry_mutation)
