"""The Python half of the plugins that embed an interpreter. Authors import riffle.plugin."""
