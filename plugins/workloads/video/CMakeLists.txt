if(SKBUILD)  # FFmpeg would double the wheel, and put it under the GPL.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/video.absent
       "the wheel leaves it out; use `make build` in a checkout, or the archive of `make archive`\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/video.absent DESTINATION lib/riffle/plugins/workloads)
  return()
endif()
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(FFmpeg QUIET IMPORTED_TARGET libavformat>=61 libavcodec libavutil libswscale)
endif()
riffle_shipped_plugin(LIBRARIES PkgConfig::FFmpeg)
