# The benchmark shares no code with the gateway, so that no fault can cancel itself out.
add_library(fleetgate_bench_http STATIC http_connection.cpp)
fleetgate_group_by_folder(fleetgate_bench_http)
target_include_directories(fleetgate_bench_http PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(fleetgate_bench_http PUBLIC Boost::headers Threads::Threads)

add_executable(fleetgate_echo echo_http.cpp echo_main.cpp echo_server.cpp echo_stdio.cpp)
add_executable(fleetgate_load
  event_stream.cpp load_client.cpp load_main.cpp load_run.cpp load_transport.cpp process_meter.cpp)

foreach(program IN ITEMS fleetgate_echo fleetgate_load)
  target_link_libraries(${program}
    PRIVATE fleetgate_bench_http CLI11::CLI11 fmt::fmt simdjson::simdjson)
  fleetgate_group_by_folder(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()
target_link_libraries(fleetgate_load PRIVATE Boost::json)
