# For find_package(spry).
include(${CMAKE_CURRENT_LIST_DIR}/spryTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Shaders.cmake)
