set(CMAKE_UNITY_BUILD OFF)

# Each frozen source is built against the frozen SDK, as what a user has already built, and against
# today's, as what a user has written.
add_library(frozen_sdk INTERFACE)
target_include_directories(frozen_sdk INTERFACE v1/sdk 0.1/sdk)

foreach(source IN ITEMS v1/plugins.cpp 0.1/sdk.cpp)
  cmake_path(GET source STEM name)
  add_library(built-${name} MODULE ${source})
  target_link_libraries(built-${name} PRIVATE frozen_sdk)
  set_target_properties(built-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY built)
  riffle_add_plugin(source-${name} NAME ${name} DIRECTORY source SOURCES ${source})
endforeach()
riffle_add_plugin(source-common NAME common DIRECTORY source SOURCES 0.1/common.cpp)

# These fail by not compiling.
add_library(frozen_layouts OBJECT 0.1/abi.c 0.1/layout.cpp)
target_link_libraries(frozen_layouts PRIVATE Riffle::sdk)
set_source_files_properties(0.1/layout.cpp PROPERTIES COMPILE_OPTIONS -Wno-invalid-offsetof)

# With no search path of its own, the built application loads the library that the test offers it.
add_library(stand_in SHARED 0.1/stand_in.cpp)
target_link_libraries(stand_in PUBLIC frozen_sdk)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME riffle SOVERSION 0.1 LIBRARY_OUTPUT_DIRECTORY stand_in)
add_executable(built-application 0.1/application.cpp)
target_link_libraries(built-application PRIVATE stand_in)
set_target_properties(built-application PROPERTIES
  OUTPUT_NAME application RUNTIME_OUTPUT_DIRECTORY built SKIP_BUILD_RPATH ON)

add_executable(source-application 0.1/application.cpp)
target_link_libraries(source-application PRIVATE Riffle::engine)
set_target_properties(source-application PROPERTIES OUTPUT_NAME application RUNTIME_OUTPUT_DIRECTORY source)

# The same for what the second release added.
add_library(second_sdk INTERFACE)
target_include_directories(second_sdk INTERFACE v2/sdk)
set(forms built source)
set(sdks second_sdk Riffle::sdk)
foreach(form sdk IN ZIP_LISTS forms sdks)
  add_library(${form}-second MODULE v2/plugins.cpp)
  add_executable(${form}-second-application v2/application.cpp)
  target_link_libraries(${form}-second PRIVATE ${sdk})
  target_link_libraries(${form}-second-application PRIVATE ${sdk} $<LINK_ONLY:Riffle::engine>)
  set_target_properties(${form}-second PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY second/${form})
  set_target_properties(${form}-second-application PROPERTIES
    OUTPUT_NAME application RUNTIME_OUTPUT_DIRECTORY second/${form})
endforeach()

# All that this folder's tests need, beside `riffle` and `plugins`.
add_custom_target(compatibility)
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets compatibility)
add_dependencies(compatibility ${targets})
