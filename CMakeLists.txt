cmake_minimum_required(VERSION 3.25)
project(Riffle VERSION 0.1.0 LANGUAGES C CXX)

option(RIFFLE_BUILD_TESTS "Build the tests" ON)
option(RIFFLE_STRICT "Treat warnings, and plugins that lack a library, as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RIFFLE_STRICT})
# Fused multiply-adds would make ties, and so logs, depend on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -ffp-contract=off)

# The build tree has the layout of an installation, so the program finds its plugins in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(RIFFLE_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/riffle/plugins)

include(cmake/RifflePlugin.cmake)
add_subdirectory(framework)
add_subdirectory(plugins)
if(RIFFLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
