cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(parabiont 99 CONFIG QUIET)
if(parabiont_FOUND)
  message(FATAL_ERROR "version ${parabiont_VERSION} passed for 99")
endif()
find_package(parabiont 0.1 CONFIG REQUIRED)

add_executable(shared ../../examples/c/verify.c)
target_link_libraries(shared PRIVATE parabiont::parabiont)
add_executable(static ../../examples/c/verify.c)
target_link_libraries(static PRIVATE parabiont::static)
