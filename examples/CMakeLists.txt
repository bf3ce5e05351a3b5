# The tests build the examples as a user would. This target only tells editors and clang-tidy how.
file(GLOB sources CONFIGURE_DEPENDS */*.c */*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(examples PRIVATE Riffle::sdk)
set_target_properties(examples PROPERTIES UNITY_BUILD OFF)
