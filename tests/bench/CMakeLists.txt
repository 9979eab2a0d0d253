# The examples use the generator too, so it needs nothing that swhy does not.
file(GLOB generator CONFIGURE_DEPENDS generator/*.c)
add_executable(swhy-generate ${generator})
target_link_libraries(swhy-generate PRIVATE swhy_core)
set_target_properties(swhy-generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT SWHY_TESTS)
  set_target_properties(swhy-generate PROPERTIES EXCLUDE_FROM_ALL TRUE)
endif()
