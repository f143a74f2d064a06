#pragma once

#include "messages/graph.hpp"

/// A region as the history stores it. It is spelt out, so that no change to a struct can change the
/// format unnoticed.
namespace fleetgate::records {

/// What it has in common with `base` is only referred to.
std::string encode_region(const region_state& version, const region& base = {});

/// Throws on a record that is not what it expects.
region_state decode_region(std::string_view text, const region& base = {});

} // namespace fleetgate::records
