#pragma once

#include "messages/catalog_view.hpp"

#include <string>

namespace fleetgate {

/// The instructions of the view's servers, each under its name.
std::string gather_instructions(const catalog_view& view);

/// Tells a model to search. It adds the view's `instructions` if they are short, and otherwise
/// names the servers.
std::string instructions_for_search(const catalog_view& view);

} // namespace fleetgate
