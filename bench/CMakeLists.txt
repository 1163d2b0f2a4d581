file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
if(NOT SPRY_HAVE_PEERS)
  list(FILTER bench_sources EXCLUDE REGEX "/(driver|radv)\\.cpp$")
endif()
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
  set(SPRY_RADV_DRIVER /usr/share/vulkan/icd.d/radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json
      CACHE FILEPATH "The manifest of Mesa's Vulkan driver for AMD")
  set_source_files_properties(radv.cpp PROPERTIES
                              COMPILE_DEFINITIONS SPRY_RADV_DRIVER="${SPRY_RADV_DRIVER}")
  # AMD's compiler must take spry's output wherever it takes the input.
  set(slice ${PROJECT_SOURCE_DIR}/corpus/slice)
  set(check spry_bench driver --no-peer --runs 1 --worst 0)
  add_test(NAME driver COMMAND ${check} ${slice}/piglit ${slice}/mesa ${slice}/llama)
endif()
if(SPRY_HAVE_PEERS AND SPRY_SPIRV_TOOLS)
  add_library(spry_caller SHARED api/caller.cpp)
  target_compile_definitions(spry_caller PRIVATE SPRY_CALLER=call_spry)
  target_link_libraries(spry_caller PRIVATE SPIRV-Tools-opt-static spry)
  target_link_options(spry_caller PRIVATE LINKER:--exclude-libs,ALL)
  # Nor may the two callers share the inline functions of the headers.
  set_target_properties(spry_caller PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
  target_sources(spry_bench PRIVATE api/caller.cpp api/subject.cpp)
  target_compile_definitions(spry_bench PRIVATE SPRY_CALLER=call_peer)
  target_link_libraries(spry_bench PRIVATE spry_caller)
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

add_executable(spry_calls calls/main.cpp)
target_link_libraries(spry_calls PRIVATE spry)
