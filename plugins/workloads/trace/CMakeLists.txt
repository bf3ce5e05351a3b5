find_package(HDF5 COMPONENTS C)
riffle_shipped_plugin(LIBRARIES HDF5::HDF5)
