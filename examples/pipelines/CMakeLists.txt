if(NOT SPRY_HAVE_PEERS)
  return()
endif()

add_executable(pipelines_example pipelines.cpp)
target_link_libraries(pipelines_example PRIVATE spry::spry spry_peers)

add_test(NAME pipelines_example
         COMMAND pipelines_example ${PROJECT_SOURCE_DIR}/examples/shaders/convert_texels.spvasm)
# The driver keeps memory to the end that LeakSanitizer cannot trace.
set_tests_properties(pipelines_example PROPERTIES ENVIRONMENT
  "VK_DRIVER_FILES=${lavapipe_driver};MESA_SHADER_CACHE_DISABLE=true;ASAN_OPTIONS=detect_leaks=0")
