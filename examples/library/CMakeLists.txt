# docs/builder.md and docs/editing.md quote these programs.

add_executable(example_custom_pass custom_pass.cpp)
target_link_libraries(example_custom_pass PRIVATE spry::spry)
add_test(NAME example_custom_pass
         COMMAND example_custom_pass ${PROJECT_SOURCE_DIR}/examples/shaders/convert_texels.spvasm)
# Its one such division is 255 / 2, once inlined. Nothing is printed for an invalid module.
set_tests_properties(example_custom_pass PROPERTIES
                     PASS_REGULAR_EXPRESSION " 1 rewritten.*OpConstant %uint 127")

# It borrows the tests' Vulkan host code.
add_executable(example_compute compute.cpp)
target_link_libraries(example_compute PRIVATE spry_test_support)
if(SPRY_HAVE_PEERS)
  add_test(NAME example_compute COMMAND example_compute)
endif()
