# A user's project that optimizes its shaders as it builds. tests/package/check writes the shaders.
cmake_minimum_required(VERSION 3.21)
project(engine LANGUAGES C CXX)

if(SPRY_URL)
  add_subdirectory(../consumer consumer) # which fetches spry
else()
  find_package(spry 0.1 REQUIRED)
endif()

if(SPRY_SPIRV_TOOLS)
  add_subdirectory(../switcher switcher)
endif()

if(WITH_SHADERS)
  add_custom_command(OUTPUT compiled.comp.spv COMMAND ${CMAKE_COMMAND} -E copy
                     ${PROJECT_SOURCE_DIR}/binary.spv compiled.comp.spv DEPENDS binary.spv)

  add_custom_target(engine ALL)
  spry_optimize_shaders(engine SHADERS "a text.spvasm" ${PROJECT_BINARY_DIR}/compiled.comp.spv
                        FLAGS ${FLAGS})
  spry_optimize_shaders(engine SHADERS binary.spv ${MORE} FLAGS -Oconfig=flags.txt
                        OUTPUT_DIRECTORY configured OUTPUTS configured)
  install(FILES ${configured} DESTINATION shaders)
endif()
