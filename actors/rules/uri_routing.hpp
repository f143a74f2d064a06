#pragma once

#include "messages/catalog_view.hpp"

#include <string>

namespace fleetgate {

/// A server, and a URI as that server knows it.
struct uri_destination {
  const route* way = nullptr;
  std::string_view uri;
};

/// Where the view alone sends a URI, if anywhere: by alias, by the lists, or by templates. `linked`
/// is the server that gave the caller this URI, or empty; it comes before the templates.
uri_destination route_uri(const catalog_view& view, const std::string& uri,
                          const std::string& linked = {});

} // namespace fleetgate
