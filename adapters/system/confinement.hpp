#pragma once

#include "adapters/system/descriptor.hpp"

#include <string>
#include <vector>

namespace fleetgate {

/// The files and directories that a confined process must not reach. Such a process can rename a
/// directory above them, so they are held open, and found again for each start.
class private_files {
public:
  explicit private_files(const std::vector<std::string>& paths);

  /// For `confine`: where each is now, and whatever has taken its place. It may block.
  [[nodiscard]] std::vector<std::string> locate() const;

private:
  std::vector<std::string> paths_;
  std::vector<descriptor> held_;
};

/// Puts these out of reach of this process and all that it starts, for good. It must have one
/// thread. Returns 0, or the number of an error, as when one has moved since it was located.
///
/// It covers them in a mount namespace of its own, and then enters a second user namespace, in
/// which the kernel lets nobody take those covers off. Nor can it look through /proc at a process
/// outside.
int confine(const std::vector<std::string>& hidden);

/// Whether the system allows that. Call it before there are threads.
bool can_confine();

} // namespace fleetgate
