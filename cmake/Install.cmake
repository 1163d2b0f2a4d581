# What `cmake --install` and `cpack` deliver. All of it may be moved after installing.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/Notices.cmake)

install(TARGETS spry spry_c EXPORT spry INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/spry TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spry)
install(EXPORT spry FILE spryTargets.cmake NAMESPACE spry:: DESTINATION ${package_folder})
write_basic_package_version_file(spryConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/spryConfigVersion.cmake cmake/spryConfig.cmake
              cmake/Shaders.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library spry spry-c)
  configure_file(cmake/spry.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(TARGET spry_cli)
  install(TARGETS spry_cli EXPORT spry)
  spry_install_notices(${CMAKE_INSTALL_DOCDIR})
  # These would hide SPIRV-Tools' commands, so they come only with `--component drop-in`.
  set(on_request TYPE BIN COMPONENT drop-in EXCLUDE_FROM_ALL)
  foreach(tool spirv-opt spirv-val spirv-as spirv-dis spirv-link)
    if(WIN32)
      install(PROGRAMS $<TARGET_FILE:spry_cli> RENAME ${tool}.exe ${on_request})
    else()
      file(CREATE_LINK spry ${PROJECT_BINARY_DIR}/${tool} SYMBOLIC)
      install(FILES ${PROJECT_BINARY_DIR}/${tool} ${on_request})
    endif()
  endforeach()
endif()
if(TARGET spry_manual)
  set(described ${PROJECT_BINARY_DIR}/cli)
  set(share ${CMAKE_INSTALL_DATADIR})
  install(FILES ${described}/spry.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${described}/spry.bash DESTINATION ${share}/bash-completion/completions RENAME spry)
  install(FILES ${described}/_spry DESTINATION ${share}/zsh/vendor-completions)
  install(FILES ${described}/spry.fish DESTINATION ${share}/fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND EXISTS /etc/debian_version)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_CONTACT "The spry authors")
  set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "The spry command, its C++ and C libraries, and their headers.")
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # this also runs ldconfig after installing
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
