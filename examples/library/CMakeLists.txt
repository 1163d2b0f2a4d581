# The docs quote these programs.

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

foreach(name bindings reduce)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE spry::spry)
  add_test(NAME example_${name}
           COMMAND example_${name} ${PROJECT_SOURCE_DIR}/examples/shaders/prefix_sum.spvasm)
endforeach()
set_tests_properties(example_bindings PROPERTIES PASS_REGULAR_EXPRESSION "%[0-9]+ has binding 1")
set_tests_properties(example_reduce PROPERTIES
                     PASS_REGULAR_EXPRESSION "OpLabel\n *OpControlBarrier[^\n]*\n *OpReturn\n")
