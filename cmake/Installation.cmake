# What is installed beside the binaries, and the archive of it all.

# So that the targets `riffle` and `plugins`, which `make build` builds, are enough to install.
add_dependencies(plugins riffle_guest)
if(NOT SKBUILD)
  add_dependencies(plugins riffle_engine)
  # The package holds links to the runtime of Python plugins. An installation gets the files.
  riffle_install_folder(analysis/riffle lib/riffle/python/riffle PATTERN embedded EXCLUDE PATTERN plugin EXCLUDE)
  install(DIRECTORY plugins/lib/python/riffle DESTINATION lib/riffle/python PATTERN __pycache__ EXCLUDE)
endif()

riffle_install_folder(framework/include/riffle include/riffle)
riffle_install_folder(plugins/common include/common)
foreach(folder IN ITEMS data docs examples experiments)
  riffle_install_folder(${folder} share/riffle/${folder} PATTERN public EXCLUDE PATTERN templates EXCLUDE)
endforeach()
riffle_install_folder(examples/templates share/riffle/templates)

include(CMakePackageConfigHelpers)
set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/Riffle)
configure_file(cmake/RiffleConfig.cmake.in ${package_dir}/RiffleConfig.cmake @ONLY)
configure_file(cmake/RifflePlugin.cmake ${package_dir}/RifflePlugin.cmake COPYONLY)
# Every release serves the users of all earlier ones.
write_basic_package_version_file(${package_dir}/RiffleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${package_dir} DESTINATION lib/cmake)

# A plugin made by `riffle new` in a checkout is built with the checkout's tools, which may be the
# only ones on the machine. An installation uses the machine's.
set(tools ${PROJECT_BINARY_DIR}/lib/riffle/tools)
file(MAKE_DIRECTORY ${tools})
file(CREATE_LINK ${CMAKE_COMMAND} ${tools}/cmake SYMBOLIC)
file(CREATE_LINK ${CMAKE_CXX_COMPILER} ${tools}/c++ SYMBOLIC)

# Last, because it looks at the installed binaries.
if(RIFFLE_BUNDLE)
  install(CODE "execute_process(
    COMMAND [[${Python3_EXECUTABLE}]] [[${PROJECT_SOURCE_DIR}/cmake/bundle_runtime.py]]
            \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${RIFFLE_RUNTIME_DIR}\" \${CMAKE_INSTALL_MANIFEST_FILES}
    COMMAND_ERROR_IS_FATAL ANY)")
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME riffle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
