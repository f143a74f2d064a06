#pragma once

#include "adapters/config/entry_fields.hpp"
#include "adapters/config/entry_json.hpp"
#include "messages/failure.hpp"
#include "messages/inventory.hpp"

#include <boost/json/fwd.hpp>

#include <functional>

/// `services` and `devices`, as docs/sources.md gives them for a fleet file and for a push.
namespace fleetgate {

/// Turns a value as it was typed into what it stands for.
using text_settler = std::function<outcome<std::string>(const std::string&)>;

struct inventory_settlers {
  /// Without them, values are taken as they are.
  text_settler text;
  text_settler path;
};

/// Reads those two members of `file`. Null if it has no entries.
outcome<inventory_ptr> read_inventory(const boost::json::value& file,
                                      const inventory_settlers& settle = {});

/// Points out what may be a slip: a key that is nearly one of these, or a name that the file uses
/// and does not declare.
std::vector<std::string> inventory_notices(const boost::json::value& file,
                                           const inventory_ptr& declared,
                                           const std::vector<server_entry>& servers);

/// Adds to those two members of `file`.
void write_inventory(boost::json::object& file, const inventory& declared, secrets shown);

struct pushed_inventory {
  inventory entries;
  /// The names of services, by server.
  std::map<std::string, std::vector<std::string>> binds;
  milliseconds lifetime = limits::push_lifetime;
};

outcome<pushed_inventory> read_push(std::string_view body);

/// The names in a list of services.
std::vector<std::string> read_binds(config::entry_fields& fields, std::string_view key);

} // namespace fleetgate
