if(NOT SPRY_HAVE_PEERS)
  return()
endif()

add_executable(pipelines_example pipelines.cpp)
target_link_libraries(pipelines_example PRIVATE spry::spry spry_peers)

# What does not depend on the constants' values is done once, as the program is built.
spry_optimize_shaders(pipelines_example SHADERS ../shaders/convert_texels.spvasm
                      FLAGS -O --preserve-bindings OUTPUTS shader)
target_compile_definitions(pipelines_example PRIVATE BUILT_SHADER="${shader}")

add_test(NAME pipelines_example COMMAND pipelines_example)
# The driver keeps memory to the end that LeakSanitizer cannot trace.
set_tests_properties(pipelines_example PROPERTIES ENVIRONMENT
  "VK_DRIVER_FILES=${lavapipe_driver};MESA_SHADER_CACHE_DISABLE=true;ASAN_OPTIONS=detect_leaks=0")
