set(fuzz_targets envelope event_stream import_dialects trace_replay uri_templates)

# Every build defines it, so that scripts/lint sees its sources.
list(TRANSFORM fuzz_targets APPEND .cpp OUTPUT_VARIABLE fuzz_sources)
add_library(fleetgate_fuzz STATIC ${fuzz_sources} scratch_root.cpp)
target_link_libraries(fleetgate_fuzz PUBLIC fleetgate_runtime)
target_compile_definitions(fleetgate_fuzz PRIVATE TRACES_DIRECTORY="${PROJECT_SOURCE_DIR}/tests/traces")
fleetgate_group_by_folder(fleetgate_fuzz)
if(NOT FLEETGATE_SANITIZE)
  return()
endif()

# Each program must link only its own target, and with it that target's hooks for libFuzzer.
set_target_properties(fleetgate_fuzz PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(fleetgate_fuzz REUSE_FROM fleetgate_runtime)
foreach(target IN LISTS fuzz_targets)
  add_executable(fuzz_${target} main.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE fleetgate_fuzz -fsanitize=fuzzer)
  set_target_properties(fuzz_${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()
