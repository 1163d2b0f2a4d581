find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(spry_cli ${cli_sources})
set_target_properties(spry_cli PROPERTIES OUTPUT_NAME spry)
target_compile_definitions(spry_cli PRIVATE SPRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spry_cli PRIVATE
  spry_internal CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
