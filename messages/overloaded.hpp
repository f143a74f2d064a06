#pragma once

namespace fleetgate {

/// One visitor from a function for each alternative of a variant.
template <class... Functions>
struct overloaded : Functions... {
  using Functions::operator()...;
};

} // namespace fleetgate
