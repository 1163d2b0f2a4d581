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
find_library(SPRY_CROSS_LIBRARY spirv-cross-c-shared)
if(SPRY_CROSS_LIBRARY)
  target_link_libraries(spry_bench PRIVATE ${SPRY_CROSS_LIBRARY})
  set_source_files_properties(reflect.cpp PROPERTIES COMPILE_DEFINITIONS SPRY_PEER_CROSS)
endif()

# Linked as the command is, with the same shared libraries, though it needs none of them.
add_executable(spry_empty empty/main.cpp)
target_link_options(spry_empty PRIVATE $<TARGET_PROPERTY:spry_cli,LINK_OPTIONS> LINKER:--no-as-needed)
add_dependencies(spry_bench spry_cli spry_empty)
