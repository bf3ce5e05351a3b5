cmake_minimum_required(VERSION 3.20)
project(numbers LANGUAGES CXX)

find_package(Riffle 0.1 REQUIRED)
add_executable(numbers numbers.cpp)
target_link_libraries(numbers PRIVATE Riffle::engine)
