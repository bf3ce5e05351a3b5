riffle_shipped_plugin(LIBRARIES tabular layer-traces)
