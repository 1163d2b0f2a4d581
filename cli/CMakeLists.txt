find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
add_compile_definitions(SPRY_VERSION="${PROJECT_VERSION}")
if(SPRY_SANITIZE)
  add_compile_definitions(SPRY_SANITIZE) # the sanitizers have their own allocator
  add_compile_options(-O0) # optimizing CLI11 and the JSON library takes longer than any run saves
endif()

# The benchmark has the same kind of command line.
add_library(spry_cli_parser STATIC parser.cpp)
target_link_libraries(spry_cli_parser PRIVATE spry CLI11::CLI11)

file(GLOB command_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER command_sources EXCLUDE REGEX "/(main|parser)\\.cpp$")
add_library(spry_commands STATIC ${command_sources})
target_link_libraries(spry_commands PUBLIC
  spry_cli_parser spry nlohmann_json::nlohmann_json Threads::Threads)
spry_precompile(spry_commands)
spry_batch(spry_commands)

add_executable(spry_cli main.cpp)
add_executable(spry::cli ALIAS spry_cli)
set_target_properties(spry_cli PROPERTIES OUTPUT_NAME spry EXPORT_NAME cli)
target_link_libraries(spry_cli PRIVATE spry_commands)
if(MINGW)
  target_link_options(spry_cli PRIVATE -static)
endif()

if(SPRY_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  add_executable(spry_describe describe/main.cpp describe/manual.cpp describe/completion.cpp)
  target_link_libraries(spry_describe PRIVATE spry_commands)
  spry_batch(spry_describe)
  add_custom_command(OUTPUT spry.1 spry.bash _spry spry.fish COMMAND spry_describe .
                     DEPENDS spry_describe)
  add_custom_target(spry_manual ALL DEPENDS spry.1)
endif()
