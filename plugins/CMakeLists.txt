# ROLEs/NAME.cpp becomes the plugin NAME, with the target ROLE-NAME. A plugin with several files or
# a library of its own is a folder ROLEs/NAME/ whose CMakeLists.txt calls riffle_shipped_plugin.

add_custom_target(plugins ALL)

function(riffle_plugin_at path)
  cmake_path(GET path STEM name)
  cmake_path(GET path PARENT_PATH parent)
  cmake_path(GET parent FILENAME folder)
  string(REGEX REPLACE "s$" "" role ${folder})
  riffle_add_plugin(${role}-${name} NAME ${name} DIRECTORY ${RIFFLE_PLUGIN_DIR}/${folder} ${ARGN})
  add_dependencies(plugins ${role}-${name})
  riffle_install(${role}-${name} lib/riffle/plugins/${folder})
endfunction()

# riffle_shipped_plugin([LIBRARIES target...]) builds this folder's sources, if the libraries exist.
function(riffle_shipped_plugin)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LIBRARIES")
  foreach(library IN LISTS arg_LIBRARIES)
    if(NOT TARGET ${library})
      set(severity STATUS)
      if(RIFFLE_STRICT)
        set(severity FATAL_ERROR)
      endif()
      message(${severity} "Not building ${CMAKE_CURRENT_SOURCE_DIR}: ${library} was not found")
      return()
    endif()
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  riffle_plugin_at(${CMAKE_CURRENT_SOURCE_DIR} SOURCES ${sources} LIBRARIES ${arg_LIBRARIES})
endfunction()

find_package(Armadillo)
if(ARMADILLO_FOUND)
  add_library(Armadillo::Armadillo INTERFACE IMPORTED GLOBAL)
  target_include_directories(Armadillo::Armadillo INTERFACE ${ARMADILLO_INCLUDE_DIRS})
  target_link_libraries(Armadillo::Armadillo INTERFACE ${ARMADILLO_LIBRARIES})
endif()

# Each folder of lib/ is private code that several plugins link.
file(GLOB shared_code CONFIGURE_DEPENDS lib/*/CMakeLists.txt)
file(GLOB folder_plugins CONFIGURE_DEPENDS *s/*/CMakeLists.txt)
foreach(list_file IN LISTS shared_code folder_plugins)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

file(GLOB file_plugins CONFIGURE_DEPENDS *s/*.cpp)
foreach(source IN LISTS file_plugins)
  riffle_plugin_at(${source} SOURCES ${source})
endforeach()

file(GLOB settings CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.toml)
foreach(file IN LISTS settings)
  configure_file(${file} ${RIFFLE_PLUGIN_DIR}/${file} COPYONLY)
endforeach()
install(FILES ${settings} DESTINATION lib/riffle/plugins)
