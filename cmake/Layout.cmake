# Puts a file in the same place in the build tree as in an installation, so that the program, and
# find_package(Riffle), work alike in both.

# Where an installation keeps the libraries and the Python that it brings along.
set(RIFFLE_RUNTIME_DIR lib/riffle/runtime)

find_package(Python3 COMPONENTS Interpreter)
cmake_path(GET Python3_EXECUTABLE PARENT_PATH python_folder)
include(CMakeDependentOption)
set(in_conda OFF)
if(EXISTS ${python_folder}/../conda-meta)
  set(in_conda ON)
endif()
cmake_dependent_option(RIFFLE_BUNDLE
  "Install the conda environment's libraries and Python along with Riffle" ON in_conda OFF)

# riffle_install(TARGET DESTINATION) installs a binary that looks there first.
function(riffle_install target destination)
  cmake_path(RELATIVE_PATH RIFFLE_RUNTIME_DIR BASE_DIRECTORY ${destination} OUTPUT_VARIABLE runtime)
  set(rpath "$ORIGIN/${runtime}/lib")
  if(SKBUILD)  # The prefix is site-packages/riffle/_prefix.
    string(REGEX REPLACE "[^/]+" ".." up ${destination})
    set(rpath "$ORIGIN/${up}/../../pyarrow")
  endif()
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH ${rpath} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} DESTINATION ${destination})
  if(RIFFLE_BUNDLE)
    # A conda compiler adds its environment to the search path of all that it links.
    set(installed "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${destination}/$<TARGET_FILE_NAME:${target}>")
    install(CODE "file(RPATH_SET FILE \"${installed}\" NEW_RPATH [[${rpath}]])")
  endif()
endfunction()

# riffle_install_folder(SOURCE DESTINATION [install options...]); the build tree gets a link.
function(riffle_install_folder source destination)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${source}/ DESTINATION ${destination}
          ${ARGN} PATTERN __pycache__ EXCLUDE)
endfunction()
