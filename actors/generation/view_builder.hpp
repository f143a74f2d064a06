#pragma once

#include "messages/caller.hpp"
#include "messages/catalog.hpp"
#include "messages/catalog_view.hpp"

#include <vector>

namespace fleetgate {

/// The listing that this audience sees of each server that it is offered. Audiences with the same
/// selection and access have the same view.
std::vector<listing_key> select_listings(const snapshot& catalog, const audience& who);

/// The servers that belong to a project or have private listings. A selection from these few
/// decides the selection from all.
snapshot_ptr varying_part(const snapshot& catalog);

catalog_view_ptr build_view(const snapshot& catalog, const std::vector<listing_key>& selection,
                            const access& rights);

} // namespace fleetgate
