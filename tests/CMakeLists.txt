find_package(doctest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(fleetgate_tests ${unit_sources})
target_link_libraries(fleetgate_tests PRIVATE fleetgate_runtime doctest::doctest)
# Tests are many and short, so compiling them is what takes the time.
target_compile_options(fleetgate_tests PRIVATE -O0)
target_compile_definitions(fleetgate_tests PRIVATE TRACES_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/traces")
target_precompile_headers(fleetgate_tests PRIVATE ${library_headers})

file(GLOB simulation_sources CONFIGURE_DEPENDS simulation/*.cpp)
add_executable(fleetgate_simulation ${simulation_sources})
target_link_libraries(fleetgate_simulation PRIVATE ${MIMALLOC_LIBRARY} fleetgate_runtime)
target_precompile_headers(fleetgate_simulation REUSE_FROM fleetgate_runtime)

fleetgate_group_by_folder(fleetgate_tests)
fleetgate_group_by_folder(fleetgate_simulation)
set_target_properties(fleetgate_tests fleetgate_simulation
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(FLEETGATE_SANITIZE)
  add_library(fleetgate_sanitizer_options OBJECT sanitize/options.cpp)
  target_compile_definitions(fleetgate_sanitizer_options
    PRIVATE SANITIZER_REPORTS="${PROJECT_BINARY_DIR}/reports")
  target_link_libraries(fleetgate PRIVATE fleetgate_sanitizer_options)
endif()

add_subdirectory(bench)
add_subdirectory(fuzz)

add_test(NAME unit COMMAND fleetgate_tests)
add_test(NAME simulation COMMAND fleetgate_simulation)
add_test(NAME "a-wrong-include-fails-the-build"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
    "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/layers"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/build_rules/layers_test.cmake")
