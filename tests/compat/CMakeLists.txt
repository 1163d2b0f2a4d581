if(NOT SPRY_SPIRV_TOOLS)
  return()
endif()

# It is compiled with the peer's headers, as the programs that switch were, and linked with spry.
spry_test(compat $<LINK_ONLY:SPIRV-Tools-link-static> $<LINK_ONLY:SPIRV-Tools-opt-static>
          $<LINK_ONLY:SPIRV-Tools-static> ${CMAKE_DL_LIBS})
# The peer's library is loaded beside these, and must not find their symbols.
target_link_options(compat_test PRIVATE
  LINKER:--exclude-libs,libSPIRV-Tools.a:libSPIRV-Tools-opt.a:libSPIRV-Tools-link.a)
target_compile_definitions(compat_test PRIVATE SPRY_SANITIZED=$<BOOL:${SPRY_SANITIZE}>)
add_dependencies(compat_test SPIRV-Tools-link SPIRV-Tools-shared)
if(SPRY_HAVE_PEERS)
  target_include_directories(compat_test SYSTEM PRIVATE ${SPRY_TOOLS}/include)
else()
  target_include_directories(compat_test PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
endif()

if(SPRY_HAVE_PEERS AND NOT SPRY_SANITIZE)
  add_test(NAME compat_headers COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/headers.py
           ${PROJECT_SOURCE_DIR}/compat/include $<TARGET_FILE_DIR:SPIRV-Tools> ${SPRY_TOOLS})
endif()
