file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_executable(spry_bench ${bench_sources})
target_include_directories(spry_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(spry_bench PRIVATE spry_cli_parser spry_test_support spry_peers)
