target_compile_definitions(allocation_test PRIVATE RIFFLE_PLUGIN_DIR="${RIFFLE_PLUGIN_DIR}")
