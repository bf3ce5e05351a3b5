"""An application of release 0.1 still finds the package, loads the library and gets its answers."""

import pytest
from compatibility.release import FROZEN
from compatibility.surface import output

FINDS_THE_RELEASE = """
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES NONE)
find_package(Riffle 0.1 REQUIRED PATHS ${PREFIX} NO_DEFAULT_PATH)
find_package(Riffle 0.1.0 REQUIRED PATHS ${PREFIX} NO_DEFAULT_PATH)
foreach(name IN ITEMS sdk engine riffle)
  get_target_property(type Riffle::${name} TYPE)
endforeach()
if(NOT COMMAND riffle_add_plugin)
  message(FATAL_ERROR "riffle_add_plugin is gone")
endif()
message(STATUS "Found ${Riffle_VERSION}")
"""

# CMake includes this right after project(), so it acts as an edit of the version there.
RAISES_THE_VERSION = """
foreach(owner IN ITEMS PROJECT CMAKE_PROJECT Riffle)
  set(${owner}_VERSION 1.2.3)
  set(${owner}_VERSION_MAJOR 1)
  set(${owner}_VERSION_MINOR 2)
  set(${owner}_VERSION_PATCH 3)
endforeach()
file(GENERATE OUTPUT soname CONTENT $<TARGET_SONAME_FILE_NAME:riffle_engine>)
"""


def find_the_release(prefix, folder):
    (folder / "CMakeLists.txt").write_text(FINDS_THE_RELEASE)
    return output("cmake", "-S", folder, "-B", folder / "user", f"-DPREFIX={prefix}")


def test_the_package_is_found(build, tmp_path):
    assert "Found " in find_the_release(build, tmp_path)


def test_a_later_version_keeps_the_package_and_the_soname(root, build, tmp_path):
    later, hook = tmp_path / "later", tmp_path / "version.cmake"
    hook.write_text(RAISES_THE_VERSION)
    options = ["-GNinja", "-DRIFFLE_BUILD_TESTS=OFF", f"-DCMAKE_PROJECT_Riffle_INCLUDE={hook}"]
    compiler = (build / "lib/riffle/tools/c++").readlink()
    output("cmake", "-S", root, "-B", later, f"-DCMAKE_CXX_COMPILER={compiler}", *options)
    assert (later / "soname").read_text() == "libriffle.so.0.1"
    assert "Found 1.2.3" in find_the_release(later, tmp_path)


@pytest.mark.parametrize("form", ["built", "source"])
def test_the_application_gets_the_same_answers(cli, build, tmp_path, form):
    folder = build / "tests/compatibility" / form
    log = tmp_path / "application.h5"
    printed = output(folder / "application", log, folder, LD_LIBRARY_PATH=str(build / "lib"))
    assert printed == (FROZEN / "results/application.txt").read_text()
    assert "agree for all 10 items" in cli("verify", log).stdout
