set(PYBIND11_NOPYTHON ON)  # the headers alone, for the Python named below
find_package(pybind11 2.10 QUIET GLOBAL CONFIG)
riffle_view(view-python ${CMAKE_CURRENT_SOURCE_DIR})

function(add_embedded_python target)
  add_library(${target} STATIC interpreter.cpp output.cpp values.cpp)
  target_link_libraries(${target}
    PUBLIC view-python Riffle::sdk pybind11::headers ${ARGN} PRIVATE ${CMAKE_DL_LIBS})
  # Otherwise pybind11 remembers a thread's state, which a Scope deletes as it ends.
  target_compile_definitions(${target} PUBLIC PYBIND11_SIMPLE_GIL_MANAGEMENT)
endfunction()

# RIFFLE_PYTHON_HEADERS lists folders such as include/python3.11. The plugins are then built for each,
# and link no Python: they use the one whose process they are in.
foreach(headers IN LISTS RIFFLE_PYTHON_HEADERS)
  cmake_path(GET headers FILENAME version)
  add_embedded_python(embedded_${version})
  target_include_directories(embedded_${version} SYSTEM PUBLIC ${headers})
endforeach()
if(NOT RIFFLE_PYTHON_HEADERS)
  find_package(Python3 3.11 QUIET GLOBAL COMPONENTS Interpreter Development.Embed)
  if(Python3_Development.Embed_FOUND AND pybind11_FOUND)
    add_embedded_python(embedded_python Python3::Python)
  endif()
endif()

# riffle_python_plugin() is riffle_shipped_plugin for a folder whose plugin calls Python.
function(riffle_python_plugin)
  if(NOT RIFFLE_PYTHON_HEADERS)
    riffle_shipped_plugin(LIBRARIES embedded_python)
    return()
  endif()
  file(GLOB sources *.cpp)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  cmake_path(GET parent FILENAME folder)
  riffle_add_plugin(${folder}-python NAME python LIBRARIES ${CMAKE_DL_LIBS}
                    SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/by_version.cpp)
  riffle_install(${folder}-python lib/riffle/plugins/${folder})
  foreach(headers IN LISTS RIFFLE_PYTHON_HEADERS)
    cmake_path(GET headers FILENAME version)
    riffle_add_plugin(${folder}-${version} NAME python SOURCES ${sources} LIBRARIES embedded_${version})
    set_target_properties(${folder}-${version} PROPERTIES SUFFIX .so.${version})
    riffle_install(${folder}-${version} lib/riffle/plugins/${folder})
  endforeach()
endfunction()

# So that editors and clang-tidy know how it compiles.
add_library(python_by_version OBJECT EXCLUDE_FROM_ALL by_version.cpp)
target_link_libraries(python_by_version PRIVATE Riffle::sdk)
