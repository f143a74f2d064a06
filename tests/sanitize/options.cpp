/// The sanitized program writes each report to a file, for `run` to find. A detached node,
/// the reaper and the keepers have no standard error that a test sees, nor its environment.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): ASan fixes the name.
extern "C" const char* __asan_default_options() {
  return "log_path='" SANITIZER_REPORTS "/report':handle_abort=1:handle_sigill=1";
}

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): UBSan fixes the
// name.
extern "C" const char* __ubsan_default_options() {
  return "log_path='" SANITIZER_REPORTS "/report':print_stacktrace=1";
}
