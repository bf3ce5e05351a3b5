find_package(HDF5 COMPONENTS C)
riffle_shipped_plugin(LIBRARIES tabular HDF5::HDF5)

# It reads traces with the reader of the workload `trace`.
if(TARGET workload-corpus)
  target_sources(workload-corpus PRIVATE ../trace/blocks.cpp ../trace/trace_file.cpp)
  target_include_directories(workload-corpus PRIVATE ../trace)
endif()
