spry_test(interp spry_c)

if(SPRY_HAVE_PEERS AND NOT SPRY_SANITIZE)
  file(GLOB sources CONFIGURE_DEPENDS mutants/*.cpp)
  add_executable(spry_verify_mutants ${sources})
  set_target_properties(spry_verify_mutants PROPERTIES UNITY_BUILD ON)
  target_include_directories(spry_verify_mutants PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(spry_verify_mutants PRIVATE spry_mutation spry_cli_parser)
endif()
