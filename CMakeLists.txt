cmake_minimum_required(VERSION 3.16)
project(swhy VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Explains why Slurm jobs waited while nodes were free")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(SWHY_POSTGRESQL "Build --store, which needs libpq" ON)
option(SWHY_TESTS "Build the tests and the benchmark's tools" OFF)
option(SWHY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SWHY_COVERAGE "Count the lines that run, for gcov" OFF)
option(SWHY_FUZZ "Build the libFuzzer harnesses (needs clang)" OFF)
option(SWHY_WERROR "Treat warnings as errors" ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -Wwrite-strings -Wundef -ffp-contract=off
                    $<$<BOOL:${SWHY_WERROR}>:-Werror>)
if(SWHY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()
if(SWHY_COVERAGE)
  # Threads that share plain counters lose counts, and gcov then reports lines that never ran.
  add_compile_options(--coverage -fprofile-update=atomic -Og)
  add_link_options(--coverage)
endif()

# The replay's inner loops cross files. With the tests, every unit program would repeat the slow link.
include(CheckIPOSupported)
if(NOT SWHY_TESTS AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET glib-2.0>=2.56 libmariadb jansson yaml-0.1 zlib)
find_library(CSV_LIBRARY csv)
if(NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv was not found (Debian: libcsv-dev; Enterprise Linux: libcsv-devel)")
endif()

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     queries/*.sql schemas/*.sql reports/*.css reports/*.js)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/embedded_files.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${PROJECT_BINARY_DIR}/embedded_files.c
          -P cmake/embed.cmake
  DEPENDS ${embedded} cmake/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS audit/*.c reports/*.c)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/audit/cli/main.c)
if(SWHY_POSTGRESQL)
  pkg_check_modules(LIBPQ IMPORTED_TARGET libpq)
  if(NOT LIBPQ_FOUND)
    message(FATAL_ERROR "libpq was not found (Debian: libpq-dev; Enterprise Linux: libpq-devel). "
                        "-DSWHY_POSTGRESQL=OFF builds without --store.")
  endif()
  list(FILTER sources EXCLUDE REGEX "/reports/store_absent.c$")
else()
  list(FILTER sources EXCLUDE REGEX "/reports/store/[^/]*$")
endif()
add_library(swhy_core STATIC ${sources} ${PROJECT_BINARY_DIR}/embedded_files.c)
target_include_directories(swhy_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(swhy_core PUBLIC PkgConfig::LIBS ${CSV_LIBRARY} Threads::Threads m)
if(SWHY_POSTGRESQL)
  target_link_libraries(swhy_core PUBLIC PkgConfig::LIBPQ)
endif()
# Enterprise Linux 8 has GLib 2.56.
target_compile_definitions(swhy_core PUBLIC _GNU_SOURCE SWHY_VERSION="${PROJECT_VERSION}"
                           GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56
                           GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56)

add_executable(swhy audit/cli/main.c)
target_link_libraries(swhy PRIVATE swhy_core)

include(cmake/packaging.cmake)

add_subdirectory(tests/bench)
if(SWHY_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(SWHY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
