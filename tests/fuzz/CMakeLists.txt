# With -DRIFFLE_FUZZ=ON and clang, each NAME.cpp is a libFuzzer program; `make fuzz` sets that up.
# Otherwise the targets exist only so that clang-tidy knows how they compile.
option(RIFFLE_FUZZ "Build the fuzz targets with libFuzzer" OFF)
if(NOT TARGET tabular)
  return()
endif()

function(riffle_fuzz_target name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  target_link_libraries(fuzz-${name} PRIVATE tabular_parsers)
  if(RIFFLE_FUZZ)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

set(plugins ${PROJECT_SOURCE_DIR}/plugins)

riffle_fuzz_target(dates)

riffle_fuzz_target(dialect)
target_sources(fuzz-dialect PRIVATE ${plugins}/lib/tabular/encoding.cpp ${plugins}/lib/tabular/json.cpp)
target_link_libraries(fuzz-dialect PRIVATE ICU::uc nlohmann_json::nlohmann_json)

riffle_fuzz_target(expression)
target_sources(fuzz-expression PRIVATE ${plugins}/filters/test/expression.cpp)
target_include_directories(fuzz-expression PRIVATE ${plugins})

riffle_fuzz_target(overrides)
target_link_libraries(fuzz-overrides PRIVATE layer-experiment)

riffle_fuzz_target(formula)
target_link_libraries(fuzz-formula PRIVATE layer-experiment)
