# The same source against the frozen SDK (a plugin already built) and against today's (its source).
add_library(v1-built MODULE v1/plugins.cpp)
target_include_directories(v1-built PRIVATE v1/sdk)
set_target_properties(v1-built PROPERTIES PREFIX "" OUTPUT_NAME plugins LIBRARY_OUTPUT_DIRECTORY built)
riffle_add_plugin(v1-source NAME plugins DIRECTORY source SOURCES v1/plugins.cpp)
