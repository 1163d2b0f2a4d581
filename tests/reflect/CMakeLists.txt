spry_test(reflect spry_c spry_peers)
if(SPRY_HAVE_PEERS)
  target_compile_definitions(reflect_test PRIVATE SPRY_VULKAN_HEADERS)
endif()

add_test(NAME reflect_peer COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
         $<TARGET_FILE:spry_cli> ${PROJECT_SOURCE_DIR}/corpus/slice)
set_tests_properties(reflect_peer PROPERTIES SKIP_RETURN_CODE 77)
