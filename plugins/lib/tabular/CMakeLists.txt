# The parsers take text and return values. They need no library, so a fuzzer can link them alone.
add_library(tabular_parsers STATIC csv.cpp dates.cpp dialect.cpp numbers.cpp)
riffle_view(view-tabular ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tabular_parsers PUBLIC view-tabular Riffle::sdk)

find_package(ICU QUIET GLOBAL COMPONENTS uc)
if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/ArrowOfPyarrow.cmake)
else()
  find_package(Arrow QUIET GLOBAL)
  find_package(Parquet QUIET GLOBAL)
endif()
find_package(nlohmann_json QUIET GLOBAL)
if(ICU_FOUND AND Arrow_FOUND AND Parquet_FOUND AND nlohmann_json_FOUND)
  add_library(tabular STATIC
    arrow_cells.cpp byte_input.cpp cleaner.cpp csv_records.cpp encoding.cpp json.cpp json_records.cpp
    parquet.cpp reader.cpp summary_rows.cpp text_input.cpp)
  target_link_libraries(tabular
    PUBLIC tabular_parsers
    PRIVATE Arrow::arrow_shared Parquet::parquet_shared ICU::uc nlohmann_json::nlohmann_json)
endif()
