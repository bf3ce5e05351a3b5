# Outside the plugin folders, since only riffle.answer and riffle.stream can feed it.
if(TARGET tabular)
  riffle_add_plugin(workload-frame NAME frame DIRECTORY ${PROJECT_BINARY_DIR}/lib/riffle/guest
                    SOURCES frame.cpp LIBRARIES tabular Arrow::arrow_shared)
  add_dependencies(plugins workload-frame)
  riffle_install(workload-frame lib/riffle/guest)
endif()
set(note ${RIFFLE_PLUGIN_DIR}/workloads/frame.absent)
file(WRITE ${note} "its rows were in memory; give them to riffle.answer again\n")
install(FILES ${note} DESTINATION lib/riffle/plugins/workloads)
