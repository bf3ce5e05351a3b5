riffle_shipped_plugin(LIBRARIES layer-traces)
