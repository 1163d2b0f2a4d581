# The command holds code of two packages, whose licences ask that their notices go with every copy.

# The further arguments are where package managers keep the notice, under share/.
function(spry_install_notice destination package)
  string(TOUPPER SPRY_${package}_NOTICE notice)
  find_file(${notice} NAMES ${ARGN} PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH}
            PATH_SUFFIXES share NO_DEFAULT_PATH DOC "The licence of ${package}")
  if(${notice})
    install(FILES ${${notice}} DESTINATION ${destination} RENAME LICENSE.${package})
  else()
    message(WARNING "Before you distribute spry, set ${notice} to the licence file of ${package}")
  endif()
endfunction()

function(spry_install_notices destination)
  spry_install_notice(${destination} CLI11 doc/libcli11-dev/copyright licenses/cli11/LICENSE
                      cli11/copyright)
  spry_install_notice(${destination} nlohmann_json doc/nlohmann-json3-dev/copyright
                      licenses/nlohmann-json/LICENSE.MIT nlohmann-json/copyright)
endfunction()
