#include "tests/fuzz/scratch_root.hpp"

#include "tests/fuzz/targets.hpp"

#include <array>
#include <filesystem>

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

// Its header comes with a package that scripts/lint does not need.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): ASan fixes the name.
extern "C" void __sanitizer_symbolize_pc(void* address, const char* format, char* out,
                                         std::size_t size);

namespace fleetgate::fuzz {
namespace {

int real_root = -1;
int real_directory = -1;

} // namespace

/// It runs before libFuzzer has a second thread, as `unshare` demands.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::filesystem::create_directory("root");
  expect(geteuid() == 0 || unshare(CLONE_NEWUSER) == 0, "this user may have a user namespace");
  real_root = open("/", O_PATH | O_CLOEXEC);
  real_directory = open(".", O_PATH | O_CLOEXEC);
  // Starts the symbolizer, which a report could not find from the inside.
  std::array<char, 64> name{};
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", name.data(), name.size());
  return 0;
}

/// libFuzzer saves an input that fails meanwhile in the scratch folder.
scratch_root::scratch_root() {
  expect(chroot("root") == 0 && chdir("/") == 0, "the scratch folder can become the root");
}

scratch_root::~scratch_root() {
  expect(fchdir(real_root) == 0 && chroot(".") == 0 && chdir("/") == 0 &&
             fchdir(real_directory) == 0,
         "the real root can be restored");
}

} // namespace fleetgate::fuzz
