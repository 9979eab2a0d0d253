pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC swhy_core PkgConfig::CMOCKA)

foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# Each file in tools/ is a program that the end-to-end tests or the benchmark run.
file(GLOB tools CONFIGURE_DEPENDS tools/*.c)
foreach(source IN LISTS tools)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
endforeach()
