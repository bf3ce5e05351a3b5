riffle_shipped_plugin()
