# The host includes <riffle/...>; plugins also <common/...>.
add_library(riffle_abi INTERFACE)
target_compile_features(riffle_abi INTERFACE cxx_std_20)
target_include_directories(riffle_abi INTERFACE include)
riffle_view(riffle_sdk ${PROJECT_SOURCE_DIR}/plugins/common)
target_link_libraries(riffle_sdk INTERFACE riffle_abi)
add_library(Riffle::sdk ALIAS riffle_sdk)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
if(NOT TARGET SQLite3::SQLite3)  # its name before CMake 4.3
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

# The host: what one run needs.
riffle_layer(host/support PUBLIC Boost::headers fmt::fmt nlohmann_json::nlohmann_json PRIVATE OpenSSL::Crypto)
riffle_layer(host/plugin USES support PRIVATE ${CMAKE_DL_LIBS})
riffle_layer(host/experiment USES plugin PRIVATE tomlplusplus::tomlplusplus)
riffle_layer(host/engine USES experiment PUBLIC Threads::Threads PRIVATE SQLite3::SQLite3)
riffle_layer(host/store USES support PUBLIC HDF5::HDF5)
riffle_layer(host/run USES engine store)
target_compile_definitions(layer-plugin PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_definitions(layer-run PRIVATE RIFFLE_VERSION="${PROJECT_VERSION}")

# The tools, of which the host knows nothing.
riffle_layer(tools/process USES support)
riffle_layer(tools/batch USES run process)
riffle_layer(tools/check USES run process)
riffle_layer(tools/explain USES run)
riffle_layer(tools/rerun USES run)
riffle_layer(tools/scaffold USES plugin)
riffle_layer(tools/trace USES run)
riffle_layer(tools/verify USES run)

riffle_layer(cli USES batch check explain rerun scaffold trace verify PRIVATE Boost::program_options)
target_compile_definitions(layer-cli PRIVATE
  RIFFLE_BUILD_PYTHON="$<$<NOT:$<BOOL:${SKBUILD}>>:${Python3_EXECUTABLE}>")
# As objects, since nothing refers to a command: each adds itself.
add_executable(riffle main.cpp $<TARGET_OBJECTS:layer-cli>)
target_link_libraries(riffle PRIVATE layer-cli)

# The host as a guest in Python: for riffle.answer, and as the wheel's command.
add_library(riffle_guest MODULE guest/exports.cpp guest/session.cpp $<TARGET_OBJECTS:layer-cli>)
target_link_libraries(riffle_guest PRIVATE layer-cli ${CMAKE_DL_LIBS})
target_link_options(riffle_guest PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(riffle_guest PROPERTIES
  OUTPUT_NAME riffle-guest LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/riffle)
riffle_install(riffle_guest lib/riffle)
if(SKBUILD)
  set_target_properties(riffle PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
riffle_install(riffle bin)

# lib/libriffle.so exports <riffle/application.hpp> and nothing of the host's.
add_library(riffle_engine SHARED application/application.cpp)
add_library(Riffle::engine ALIAS riffle_engine)
target_link_libraries(riffle_engine INTERFACE riffle_sdk PRIVATE layer-run ${CMAKE_DL_LIBS})
target_link_options(riffle_engine PRIVATE LINKER:--exclude-libs,ALL)
# Linked applications ask for libriffle.so.0.1, so that name does not follow the project's version.
set_target_properties(riffle_engine PROPERTIES
  OUTPUT_NAME riffle SOVERSION 0.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
riffle_install(riffle_engine lib)
