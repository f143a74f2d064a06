cmake_minimum_required(VERSION 3.25)
project(fleetgate VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-plt -ffunction-sections")
set(CMAKE_EXE_LINKER_FLAGS_RELEASE "-Wl,--gc-sections,--as-needed")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fstack-protector-strong)
# GCC 12 reports overlaps and overruns inside std::string on paths that cannot be taken.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-array-bounds>")

find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
# Linked statically, it takes 4 MB less of a node's memory, and 3 ms less of each command's start.
find_package(RocksDB REQUIRED CONFIG)
# CAF 0.17 has no CMake package.
find_library(CAF_LIBRARY caf_core REQUIRED)
find_library(JOSE_LIBRARY cjose REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)
find_library(UNICODE_LIBRARY utf8proc REQUIRED)
find_library(WEBSOCKET_LIBRARY wslay REQUIRED)
find_path(SIMDE_HEADERS simde/x86/sse2.h REQUIRED)
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)

include(cmake/layers.cmake)
include(cmake/sanitizers.cmake)

fleetgate_add_layer(messages)
target_link_libraries(fleetgate_messages
  PUBLIC ${CAF_LIBRARY} Boost::json Boost::url fmt::fmt Threads::Threads
  PRIVATE OpenSSL::Crypto simdjson::simdjson)
set_source_files_properties(messages/version.cpp PROPERTIES
  COMPILE_DEFINITIONS FLEETGATE_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)

fleetgate_add_layer(actors)
target_link_libraries(fleetgate_actors PUBLIC fleetgate_messages)

fleetgate_add_layer(adapters)
include(cmake/dashboard.cmake)
target_link_libraries(fleetgate_adapters
  PUBLIC fleetgate_messages spdlog::spdlog
  PRIVATE ${JOSE_LIBRARY} RocksDB::rocksdb ${STEMMER_LIBRARY} ${UNICODE_LIBRARY}
    ${WEBSOCKET_LIBRARY} CLI11::CLI11 OpenSSL::SSL tomlplusplus::tomlplusplus ZLIB::ZLIB)

fleetgate_add_layer(runtime)
target_link_libraries(fleetgate_runtime PUBLIC fleetgate_actors fleetgate_adapters)

fleetgate_mark_hot(messages messages wire)
fleetgate_mark_hot(actors child session)
fleetgate_mark_hot(adapters audit http io links server)

# It reads every type that a trace can name, and would take a minute and a half to optimise fully.
set_source_files_properties(runtime/trace/stage.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-O1>")

add_executable(fleetgate runtime/main.cpp)
fleetgate_group_by_folder(fleetgate)
target_link_libraries(fleetgate PRIVATE ${MIMALLOC_LIBRARY} fleetgate_runtime)

# Only other people's headers are precompiled, so that no edit here rebuilds them.
set(library_headers
  <boost/describe.hpp> <boost/json.hpp> <caf/all.hpp> <fmt/format.h> <filesystem> <variant>)
foreach(layer IN ITEMS messages actors adapters runtime)
  target_precompile_headers(fleetgate_${layer} PRIVATE ${library_headers})
endforeach()

include(cmake/install.cmake)

option(FLEETGATE_TESTS "Define the test and benchmark programs" ON)
if(FLEETGATE_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
