#include "tests/fuzz/scratch_root.hpp"

#include "tests/fuzz/targets.hpp"

#include <array>
#include <filesystem>

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <sched.h>
#include <unistd.h>

namespace fleetgate::fuzz {
namespace {

const int real_root = open("/", O_PATH | O_CLOEXEC);
const int real_directory = open(".", O_PATH | O_CLOEXEC);

} // namespace

/// It runs before libFuzzer has a second thread, as `unshare` demands.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::filesystem::create_directory("root");
  expect(geteuid() == 0 || unshare(CLONE_NEWUSER) == 0, "this user may have a user namespace");
  // Starts the symbolizer, which a report could not find from the inside.
  std::array<char, 64> name{};
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", name.data(), name.size());
  return 0;
}

/// The current directory stays, so that libFuzzer can still save a failing input there.
scratch_root::scratch_root() {
  expect(chroot("root") == 0, "the scratch folder can become the root");
}

scratch_root::~scratch_root() {
  expect(fchdir(real_root) == 0 && chroot(".") == 0 && fchdir(real_directory) == 0,
         "the real root can be restored");
}

} // namespace fleetgate::fuzz
