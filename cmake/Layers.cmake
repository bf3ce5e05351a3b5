# riffle_view(TARGET FOLDER) makes a target that lets "NAME/file.hpp" be included, where NAME is the
# folder's. Its include path holds a link to that folder, and so shows none of its neighbours.
function(riffle_view target folder)
  cmake_path(GET folder FILENAME name)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/views/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)
  add_library(${target} INTERFACE)
  target_include_directories(${target} INTERFACE ${view})
endfunction()

# riffle_layer(FOLDER [USES layer...] [PUBLIC library...] [PRIVATE library...]) makes a folder's
# sources the static library layer-NAME. It sees only the layers that it uses, which must come
# before it: an upward include does not compile, and a circle cannot be declared.
function(riffle_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
  cmake_path(ABSOLUTE_PATH folder)
  cmake_path(GET folder FILENAME name)
  list(TRANSFORM arg_USES PREPEND layer-)
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "layer-${name} cannot use ${used}, which does not come before it")
    endif()
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(layer-${name} STATIC ${sources})
  riffle_view(view-${name} ${folder})
  target_link_libraries(layer-${name}
    PUBLIC view-${name} riffle_abi ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
