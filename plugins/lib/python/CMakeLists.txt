find_package(Python3 3.11 QUIET GLOBAL COMPONENTS Interpreter Development.Embed)
set(PYBIND11_NOPYTHON ON)  # the headers alone, for the Python found above
find_package(pybind11 2.10 QUIET GLOBAL CONFIG)
if(Python3_Development.Embed_FOUND AND pybind11_FOUND)
  add_library(embedded_python STATIC interpreter.cpp output.cpp values.cpp)
  riffle_view(view-python ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embedded_python
    PUBLIC view-python Riffle::sdk Python3::Python pybind11::headers PRIVATE ${CMAKE_DL_LIBS})
  # Otherwise pybind11 remembers a thread's state, which a Scope deletes as it ends.
  target_compile_definitions(embedded_python PUBLIC PYBIND11_SIMPLE_GIL_MANAGEMENT)
endif()
