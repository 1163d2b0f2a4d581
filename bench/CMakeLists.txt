file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_executable(spry_bench ${bench_sources})
# Else the peer's libraries would call this program's unoptimized copies of standard templates.
target_link_options(spry_bench PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(spry_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(spry_bench PRIVATE spry_cli_parser spry_test_support spry_peers
                                         spry_allocations)
spry_batch(spry_bench)
if(SPRY_HAVE_PEERS)
  target_link_libraries(spry_bench PRIVATE "${SPRY_TOOLS}/lib/libSPIRV-Tools-reduce.so")
  target_compile_definitions(spry_bench PRIVATE SPRY_PEER_REDUCE)
endif()
