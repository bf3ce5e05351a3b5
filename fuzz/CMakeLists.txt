# With -DRIFFLE_FUZZ=ON and clang, each NAME.cpp is a libFuzzer program; make/fuzz.mk sets that up.
# Otherwise the targets exist only so that clang-tidy knows how they compile.
option(RIFFLE_FUZZ "Build the fuzz targets with libFuzzer" OFF)
if(NOT TARGET tabular)
  return()
endif()

function(riffle_fuzz_target name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(fuzz-${name} PRIVATE tabular_parsers)
  if(RIFFLE_FUZZ)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

set(host ${PROJECT_SOURCE_DIR}/framework/src)
set(plugins ${PROJECT_SOURCE_DIR}/plugins)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)

riffle_fuzz_target(dates)

riffle_fuzz_target(dialect)
target_sources(fuzz-dialect PRIVATE ${plugins}/common/tabular/encoding.cpp ${plugins}/common/tabular/json.cpp)
target_link_libraries(fuzz-dialect PRIVATE ICU::uc nlohmann_json::nlohmann_json)

riffle_fuzz_target(expression)
target_sources(fuzz-expression PRIVATE ${plugins}/filters/test/expression.cpp)

riffle_fuzz_target(overrides)
target_sources(fuzz-overrides PRIVATE ${host}/experiment/overrides.cpp ${host}/experiment/toml_reader.cpp
  ${host}/support/errors.cpp ${host}/support/node.cpp ${host}/support/quoting.cpp)
target_include_directories(fuzz-overrides PRIVATE ${host})
target_link_libraries(fuzz-overrides PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
