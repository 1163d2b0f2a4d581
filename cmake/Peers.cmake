# SPIRV-Tools, SPIRV-Headers and lavapipe, from the one prefix that `tools/setup peers` makes.
# Sets SPRY_HAVE_PEERS. The target spry_peers exists either way, and is empty without them.

add_library(spry_peers INTERFACE)
file(GLOB lavapipe_driver CONFIGURE_DEPENDS "${SPRY_TOOLS}/share/vulkan/icd.d/lvp_icd*.json")
if(NOT lavapipe_driver)
  message(STATUS "No peers in ${SPRY_TOOLS}: the tests that compare with them will be skipped")
  set(SPRY_HAVE_PEERS OFF)
  return()
endif()

set(SPRY_HAVE_PEERS ON)
target_include_directories(spry_peers SYSTEM INTERFACE "${SPRY_TOOLS}/include")
target_compile_definitions(spry_peers INTERFACE SPRY_LAVAPIPE_DRIVER="${lavapipe_driver}")
foreach(name SPIRV-Tools-link SPIRV-Tools-opt SPIRV-Tools vulkan)
  target_link_libraries(spry_peers INTERFACE "${SPRY_TOOLS}/lib/lib${name}.so")
endforeach()
# They need the prefix's newer libstdc++, which the program finds at run time by its rpath.
target_link_options(spry_peers INTERFACE LINKER:--as-needed LINKER:--allow-shlib-undefined)
