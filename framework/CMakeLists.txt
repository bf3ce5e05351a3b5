add_library(riffle_sdk INTERFACE)
add_library(Riffle::sdk ALIAS riffle_sdk)
target_compile_features(riffle_sdk INTERFACE cxx_std_20)
# Plugins include <riffle/...> and <common/...>.
target_include_directories(riffle_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/plugins>)
