# ROLEs/NAME.cpp, or a folder ROLEs/NAME/ of sources, becomes the plugin NAME, with the target
# ROLE-NAME. A folder that needs libraries has a CMakeLists.txt, which calls riffle_shipped_plugin.

add_custom_target(plugins ALL)

function(riffle_plugin_at path)
  file(GLOB sources CONFIGURE_DEPENDS ${path} ${path}/*)
  list(FILTER sources INCLUDE REGEX "[.]cpp$")
  if(NOT sources)
    return()
  endif()
  cmake_path(GET path STEM name)
  cmake_path(GET path PARENT_PATH parent)
  cmake_path(GET parent FILENAME folder)
  string(REGEX REPLACE "s$" "" role ${folder})
  riffle_add_plugin(${role}-${name} NAME ${name} DIRECTORY ${RIFFLE_PLUGIN_DIR}/${folder}
                    SOURCES ${sources} ${ARGN})
  add_dependencies(plugins ${role}-${name})
  riffle_install(${role}-${name} lib/riffle/plugins/${folder})
endfunction()

# riffle_shipped_plugin([LIBRARIES target...]) builds this folder's sources, if the libraries exist.
function(riffle_shipped_plugin)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LIBRARIES")
  foreach(library IN LISTS arg_LIBRARIES)
    if(NOT TARGET ${library})
      set(severity STATUS)
      if(RIFFLE_STRICT OR SKBUILD)
        set(severity FATAL_ERROR)
      endif()
      message(${severity} "Not building ${CMAKE_CURRENT_SOURCE_DIR}: ${library} was not found")
      return()
    endif()
  endforeach()
  riffle_plugin_at(${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
endfunction()

find_package(Armadillo)
if(ARMADILLO_FOUND)
  add_library(Armadillo::Armadillo INTERFACE IMPORTED GLOBAL)
  target_include_directories(Armadillo::Armadillo INTERFACE ${ARMADILLO_INCLUDE_DIRS})
  target_link_libraries(Armadillo::Armadillo INTERFACE ${ARMADILLO_LIBRARIES})
endif()

# Each folder of lib/ is private code that several plugins link.
file(GLOB shared_code CONFIGURE_DEPENDS lib/*)
file(GLOB plugin_paths CONFIGURE_DEPENDS *s/*)
foreach(path IN LISTS shared_code plugin_paths)
  if(EXISTS ${path}/CMakeLists.txt)
    add_subdirectory(${path})
  else()
    riffle_plugin_at(${path})
  endif()
endforeach()

add_subdirectory(guest/frame)

file(GLOB settings CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.toml)
foreach(file IN LISTS settings)
  configure_file(${file} ${RIFFLE_PLUGIN_DIR}/${file} COPYONLY)
endforeach()
install(FILES ${settings} DESTINATION lib/riffle/plugins)
