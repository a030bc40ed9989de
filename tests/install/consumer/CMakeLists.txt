# A user's project, which test_package.py builds against the unpacked package.
cmake_minimum_required(VERSION 3.18)
project(consumer C)
find_package(OpenCL REQUIRED)
find_package(clrace 0.1 REQUIRED)
enable_testing()

clrace_add_test(NAME fixed COMMAND gain fixed)
clrace_add_test(NAME racy OPTIONS --fail-on warning COMMAND gain racy)
clrace_add_test(NAME disabled OPTIONS --fail-on warning --disable memory-race COMMAND gain racy)
clrace_add_test(NAME odd-words OPTIONS --allow-empty
                COMMAND printf "<%s>" "a;b" "" NAME [[say "${x}"]])

add_executable(gain ${EXAMPLE})
target_compile_options(gain PRIVATE "SHELL:-include clrace/annotate.h")
target_link_libraries(gain PRIVATE OpenCL::OpenCL clrace::annotate)
