# One build with Clang serves the suites under ASan and UBSan, and the fuzzers.
option(FLEETGATE_SANITIZE "Build with ASan, UBSan and libFuzzer's counters" OFF)
if(NOT FLEETGATE_SANITIZE)
  return()
endif()

# Optimising instrumented code takes far longer than the suites gain by it, except where each byte of
# a payload is read.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -DNDEBUG")
add_compile_options("$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,fleetgate_messages>:-O1>")
set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
# GCC 12's std::stable_sort calls what Clang has deprecated.
add_compile_options(${sanitizers} -fno-omit-frame-pointer -Wno-deprecated-declarations
  -fpch-instantiate-templates "SHELL:-Xclang -fno-pch-timestamp")
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})
# ASan must see every allocation.
set(MIMALLOC_LIBRARY "")
