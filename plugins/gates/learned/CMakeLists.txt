riffle_shipped_plugin(LIBRARIES view-learning)
