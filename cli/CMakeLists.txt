find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# The benchmark has the same kind of command line.
add_library(spry_cli_parser STATIC parser.cpp)
target_compile_definitions(spry_cli_parser PRIVATE SPRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spry_cli_parser PRIVATE spry_internal CLI11::CLI11)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/parser\\.cpp$")
add_executable(spry_cli ${cli_sources})
set_target_properties(spry_cli PROPERTIES OUTPUT_NAME spry)
target_compile_definitions(spry_cli PRIVATE SPRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spry_cli PRIVATE
  spry_cli_parser spry_internal nlohmann_json::nlohmann_json Threads::Threads)
