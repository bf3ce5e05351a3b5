find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_subdirectory(fuzz)

# Tests spend their time in the plugins and the host, so their own code is built for a quick compile.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

# Each fixtures/NAME.cpp or NAME.c is a library that only tests load, at build/tests/fixtures/NAME.so.
set(fixture_dir ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
file(GLOB fixtures CONFIGURE_DEPENDS fixtures/*.cpp fixtures/*.c)
foreach(source IN LISTS fixtures)
  cmake_path(GET source STEM name)
  riffle_add_plugin(fixture-${name} NAME ${name} DIRECTORY ${fixture_dir} SOURCES ${source})
endforeach()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(test_support PUBLIC layer-run Riffle::sdk GTest::gmock GTest::gtest GTest::gtest_main)
target_compile_definitions(test_support PRIVATE RIFFLE_PLUGIN_DIR="${RIFFLE_PLUGIN_DIR}")

add_subdirectory(compatibility)

# The tests labelled `unit` need only this target.
add_custom_target(unit_tests)
get_target_property(loaded plugins MANUALLY_ADDED_DEPENDENCIES)
list(FILTER loaded INCLUDE REGEX "^(orderer-|monitor-|updater-|gate-|workload-(synthetic|correlated)$)")
add_dependencies(unit_tests ${loaded})

# These take a second or more each, so they are labelled `slow`, and not `unit`.
string(JOIN : slow_tests
  EdgeGreedy.MatchesTheRecomputingVersionUnderDrift
  Orderers.NeverMoveAFilterAheadOfItsGuardOrRunItTwiceLongAfterWarmUp
  Riffle.AnswersRightlyWithGuardsErrorsAndFreeFilters
  Strategies.ThatAdaptBeatNoAdaptionAfterALargeChange
  Variants.FollowTheirLoggedOrdersOnOverlappingQueriesWithGuardsAndErrors)

# The *_test.cpp files of a folder make one program, FOLDER_test, and all under plugins/ make
# plugins_test. A folder's libraries.cmake may link more.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH folder)
  string(REGEX REPLACE "^plugins/.*" plugins folder ${folder})
  cmake_path(GET folder FILENAME name)
  if(NOT TARGET ${name}_test)
    add_executable(${name}_test)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name}_test PRIVATE test_support)
    add_dependencies(unit_tests ${name}_test)
    include(${folder}/libraries.cmake OPTIONAL)
    set(discovery ${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120)
    gtest_discover_tests(${discovery} TEST_FILTER -${slow_tests} PROPERTIES LABELS unit)
    gtest_discover_tests(${discovery} TEST_FILTER ${slow_tests} PROPERTIES LABELS slow)
  endif()
  target_sources(${name}_test PRIVATE ${source})
endforeach()

# Each test_*.py drives the program as a user would, and reads its logs with plain h5py.
file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS python_tests)
  add_test(NAME ${file} COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # pixi leaves no valid bytecode for pytest, pandas or matplotlib. Unless Python may write it,
  # each start spends seconds on compiling them.
  set_tests_properties(${file} PROPERTIES
    ENVIRONMENT RIFFLE_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77
    ENVIRONMENT_MODIFICATION PYTHONDONTWRITEBYTECODE=unset:)
endforeach()
