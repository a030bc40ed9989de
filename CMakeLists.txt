cmake_minimum_required(VERSION 3.18)
project(clrace VERSION 0.2.0 DESCRIPTION "Race detector for OpenCL programs" LANGUAGES C ASM)

option(CLRACE_ANALYZER "Build the clrace command; off builds the layer alone" ON)
option(CLRACE_TESTS "Build the tests" OFF)
option(CLRACE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE CLRACE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wundef -Wvla -Wwrite-strings $<$<BOOL:${CLRACE_WERROR}>:-Werror>)

add_subdirectory(layer)
if(CLRACE_ANALYZER)
  add_subdirectory(analyzer)
endif()
if(CLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
