#pragma once

#include "messages/failure.hpp"
#include "messages/tool_mode.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate {

/// What a caller may do with the control API. Each includes those before it.
enum class control_role : std::uint8_t { none, views, operates, administers };
BOOST_DESCRIBE_ENUM(control_role, none, views, operates, administers)

/// "none", "viewer", "operator" or "admin".
std::string_view to_string(control_role role);
std::optional<control_role> parse_role(std::string_view name);

/// What some callers may do. docs/access.md has the grammar of its rules.
struct profile {
  std::string name;
  std::vector<std::string> allow{"*"};
  std::vector<std::string> deny;
  bool read_only = false;
  control_role role = control_role::none;
  /// For each principal, or 0 for no limit.
  std::size_t calls_per_minute = 0;
  /// The values of a JWT's group claims that give a caller this profile. "*" stands for any JWT.
  std::vector<std::string> groups;
  /// Globs of the names under which its callers may register remote servers with a lease.
  std::vector<std::string> registers;
  /// Whether the servers that its callers add may be at private addresses.
  bool private_addresses = false;
  /// The file that declares it.
  std::string source;
  /// Nothing leaves it to the node.
  std::optional<tool_mode> tools;
  /// Rules for the tools that are listed beside the meta-tools.
  std::vector<std::string> always_load;

  bool operator==(const profile&) const = default;
};
BOOST_DESCRIBE_STRUCT(profile, (),
                      (name, allow, deny, read_only, role, calls_per_minute, groups, registers,
                       private_addresses, source, tools, always_load))

using profile_ptr = std::shared_ptr<const profile>;

/// By name.
using profile_table = std::map<std::string, profile_ptr>;

/// Unless a file declares it, it allows all servers and no control API.
inline constexpr std::string_view default_profile = "default";

/// Null if there is none of this name.
profile_ptr find_profile(const profile_table& profiles, const std::string& name);

/// Whether this can name a token or a profile: 1 to 64 letters, digits and _ - . @
bool is_plain_name(std::string_view name);

} // namespace fleetgate
