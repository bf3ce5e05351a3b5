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

# Everything but the command line and the applications' library.
file(GLOB host_sources CONFIGURE_DEPENDS src/*/*.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
file(GLOB embed_sources CONFIGURE_DEPENDS src/embed/*.cpp)
list(REMOVE_ITEM host_sources ${cli_sources} ${embed_sources})
add_library(riffle_host STATIC ${host_sources})
target_include_directories(riffle_host PUBLIC src)
target_link_libraries(riffle_host
  PUBLIC riffle_sdk fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json
  PRIVATE Boost::headers OpenSSL::Crypto tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(riffle_host PRIVATE BOOST_DLL_USE_STD_FS RIFFLE_VERSION="${PROJECT_VERSION}")

add_executable(riffle ${cli_sources})
target_link_libraries(riffle PRIVATE riffle_host Boost::program_options)
riffle_install(riffle bin)

# lib/libriffle.so exports <riffle/application.hpp> and nothing of the host's.
add_library(riffle_engine SHARED ${embed_sources})
add_library(Riffle::engine ALIAS riffle_engine)
target_link_libraries(riffle_engine PUBLIC riffle_sdk PRIVATE riffle_host ${CMAKE_DL_LIBS})
target_link_options(riffle_engine PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(riffle_engine PROPERTIES
  OUTPUT_NAME riffle SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
riffle_install(riffle_engine lib)

set_source_files_properties(src/cli/python.cpp PROPERTIES
  COMPILE_DEFINITIONS RIFFLE_BUILD_PYTHON="${Python3_EXECUTABLE}")
