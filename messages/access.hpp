#pragma once

#include "messages/caller.hpp"
#include "messages/catalog.hpp"
#include "messages/profile.hpp"

#include <boost/describe.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace fleetgate {

/// The one decision of what a caller may see and use. Its profiles combine: a deny rule of any
/// wins, and otherwise one that allows is enough. With no profile, nothing is allowed.
class access {
public:
  static access of(const profile_table& profiles, const verified_caller& caller);

  /// What the callers of one of `agents()` may do.
  static access of_agent(const profile_table& profiles, const std::string& name);

  /// The names of its profiles, or the owner's.
  [[nodiscard]] std::vector<std::string> agents() const;

  [[nodiscard]] bool is_granted() const { return is_unlimited_ || !profiles_.empty(); }

  /// Callers with the same key have the same access.
  [[nodiscard]] std::string key() const;

  /// The highest.
  [[nodiscard]] control_role role() const;
  /// The lowest, or 0 for no limit.
  [[nodiscard]] std::size_t calls_per_minute() const;
  [[nodiscard]] std::optional<tool_mode> tools() const;
  [[nodiscard]] bool always_loads(const registration& server, const component& tool) const;
  [[nodiscard]] bool may_register(std::string_view name) const;
  [[nodiscard]] bool may_use_private_addresses() const;

  [[nodiscard]] bool allows(const registration& server, family which, const component& part) const;

  /// Whether a deny rule matches.
  [[nodiscard]] bool forbids(const registration& server, family which, const component& part) const;

  /// For a URI as the server knows it, listed or not.
  [[nodiscard]] bool allows_uri(const registration& server, std::string_view uri) const;

  /// Whether the server exists for this caller. `listed` may be null. One that awaits a login does
  /// if a rule could allow something of it.
  [[nodiscard]] bool shows(const registration& server, const listing* listed) const;

  bool operator==(const access&) const = default;

private:
  bool is_unlimited_ = false;
  std::vector<profile_ptr> profiles_;

  BOOST_DESCRIBE_CLASS(access, (), (), (), (is_unlimited_, profiles_))
};

bool declares_read_only(std::string_view tool);

/// The deny rules of a profile that match nothing in the catalog, and so may be misspelt.
std::vector<std::string> idle_deny_rules(const profile& rules, const snapshot& catalog);

/// Why this is no rule, if so.
std::optional<std::string> rule_fault(std::string_view text);

/// `*` stands for any text, and every other character for itself.
bool glob_matches(std::string_view glob, std::string_view text);

} // namespace fleetgate
