riffle_python_plugin()
