#pragma once

#include "adapters/config/surroundings.hpp"
#include "messages/control_messages.hpp"
#include "messages/failure.hpp"
#include "messages/inventory.hpp"
#include "messages/profile.hpp"
#include "messages/registration.hpp"
#include "messages/widget.hpp"

#include <boost/json/fwd.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fleetgate {

enum class skip_reason : std::uint8_t { invalid, disabled, fleetgate_itself };

struct skipped_entry {
  std::string name;
  std::string workspace;
  skip_reason reason = skip_reason::invalid;
  /// Names neither the entry nor a secret.
  std::string cause;
};

/// What one file declares.
struct client_config {
  /// The file's canonical path.
  std::string source;
  /// No two have the same name and workspace.
  std::vector<server_entry> entries;
  std::vector<skipped_entry> skipped;
  /// What was ignored and the user should hear of.
  std::vector<std::string> notices;
  std::vector<profile> profiles;
  /// Null if it has no services or devices.
  inventory_ptr declared;
  std::vector<widget> widgets;
};

/// Reads a fleet file or any known client's config, as docs/import.md describes. It fails only if
/// the file as a whole is unusable; a bad entry is skipped.
outcome<client_config> read_client_config(const std::filesystem::path& file,
                                          const import_surroundings& surroundings);

/// The same for the text of a file that lies elsewhere.
outcome<client_config> read_uploaded_config(const std::string& name, std::string text,
                                            const import_surroundings& surroundings);

import_servers order_for(const client_config& file, bool prune);

/// Reads an entry in fleet-file form that was typed on the command line. The shell has expanded
/// its variables already; all else is done as for a file.
outcome<server_entry> read_typed_entry(std::string name, const boost::json::object& entry,
                                       const import_surroundings& surroundings);

} // namespace fleetgate
