add_library(riffle_sdk INTERFACE)
add_library(Riffle::sdk ALIAS riffle_sdk)
target_compile_features(riffle_sdk INTERFACE cxx_std_20)
# Plugins include <riffle/...> and <common/...>.
target_include_directories(riffle_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/plugins>)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)

# Everything but the command line.
file(GLOB host_sources CONFIGURE_DEPENDS src/*/*.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(REMOVE_ITEM host_sources ${cli_sources})
add_library(riffle_host STATIC ${host_sources})
target_include_directories(riffle_host PUBLIC src)
target_link_libraries(riffle_host
  PUBLIC riffle_sdk fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json
  PRIVATE Boost::headers OpenSSL::Crypto tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(riffle_host PRIVATE BOOST_DLL_USE_STD_FS RIFFLE_VERSION="${PROJECT_VERSION}")

add_executable(riffle ${cli_sources})
target_link_libraries(riffle PRIVATE riffle_host Boost::program_options)

find_package(Python3 COMPONENTS Interpreter)
set_source_files_properties(src/cli/python.cpp PROPERTIES
  COMPILE_DEFINITIONS RIFFLE_BUILD_PYTHON="${Python3_EXECUTABLE}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/riffle/python)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/analysis/riffle ${PROJECT_BINARY_DIR}/lib/riffle/python/riffle SYMBOLIC)
