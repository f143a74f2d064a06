#pragma once

namespace fleetgate::fuzz {

/// While it lives, the folder `root` in the current directory is all of the file system. A config
/// can name any file, and the fuzzer must not get to read the machine's.
class scratch_root {
public:
  scratch_root();
  ~scratch_root();
  scratch_root(const scratch_root&) = delete;
  scratch_root& operator=(const scratch_root&) = delete;
};

} // namespace fleetgate::fuzz
