# Arrow's targets from the package pyarrow, which has the libraries but no CMake files. The wheel uses
# that copy, since conda's needs a newer libstdc++ than many machines have.
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
                OUTPUT_VARIABLE pyarrow COMMAND_ERROR_IS_FATAL ANY)
foreach(package IN ITEMS Arrow Parquet)
  string(TOLOWER ${package} name)
  file(GLOB library ${pyarrow}/lib${name}.so.*)
  add_library(${package}::${name}_shared SHARED IMPORTED GLOBAL)
  set_target_properties(${package}::${name}_shared PROPERTIES
    IMPORTED_LOCATION ${library} INTERFACE_INCLUDE_DIRECTORIES ${pyarrow}/include)
  set(${package}_FOUND ON)
endforeach()
