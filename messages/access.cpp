#include "messages/access.hpp"

#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

enum class rule_kind : std::uint8_t { any, server, tool, prompt, resource };
BOOST_DESCRIBE_ENUM(rule_kind, server, tool, prompt, resource)

struct rule {
  rule_kind kind = rule_kind::any;
  std::string_view glob;

  explicit rule(std::string_view text) : glob(text) {
    const auto colon = text.find(':');
    if (colon != std::string_view::npos && !text.substr(colon).starts_with("://") &&
        boost::describe::enum_from_string(std::string{text.substr(0, colon)}.c_str(), kind))
      glob.remove_prefix(colon + 1);
  }

  /// Whether it takes in all that the server has or will have.
  [[nodiscard]] bool covers(const registration& server) const {
    const auto& name = server.entry.name;
    if (kind == rule_kind::server)
      return glob_matches(glob, name) || glob_matches(glob, server.id);
    return kind == rule_kind::any &&
           (glob == name || (glob.ends_with('*') && glob_matches(glob, stem_of(server))));
  }

  /// To allow that much it must mean a server, or "*read*" would open all of one called "threads".
  [[nodiscard]] bool opens(const registration& server) const {
    return covers(server) && (kind == rule_kind::server || glob == "*" || glob.ends_with("__*") ||
                              glob == server.entry.name);
  }

  /// Whether it could match a tool or prompt of a server whose lists are not known.
  [[nodiscard]] bool may_name(const registration& server) const {
    const auto fixed = glob.substr(0, glob.find('*'));
    const auto stem = stem_of(server);
    return kind != rule_kind::server && !is_for_uris() &&
           (fixed.starts_with(stem) || (fixed != glob && stem.starts_with(fixed)));
  }

  [[nodiscard]] bool is_for_uris() const {
    return kind == rule_kind::resource ||
           (kind == rule_kind::any && glob.find(':') != std::string_view::npos);
  }

  /// A public name may be bare or end in a hash, so PREFIX__NAME counts too.
  [[nodiscard]] bool names(const registration& server, family which, const component& part) const {
    const auto own_kind = which == family::tools ? rule_kind::tool : rule_kind::prompt;
    if (kind != rule_kind::any && kind != own_kind)
      return false;
    return glob_matches(glob, part.public_name) ||
           (may_end_in(part.key) && glob_matches(glob, stem_of(server) + part.key));
  }

  /// Spares most rules the making of a name.
  [[nodiscard]] bool may_end_in(std::string_view key) const {
    const auto fixed = glob.substr(glob.rfind('*') + 1);
    return fixed.ends_with(key) || key.ends_with(fixed);
  }

  static std::string stem_of(const registration& server) {
    return (server.prefix.empty() ? server.entry.name : server.prefix) + "__";
  }
};

/// Drops what a URL parser would from an authority: a user, and a port that is empty or the usual.
std::string with_plain_authority(std::string uri) {
  const auto colon = uri.find(':');
  if (colon == std::string::npos)
    return uri;
  if (uri[colon + 1] != '/')
    uri.insert(colon + 1, 1, '/');
  const auto start = colon + 2;
  const auto length = std::min(uri.find_first_of("/?#", start), uri.size()) - start;
  auto host = uri.substr(start, length);
  host.erase(0, host.rfind('@') + 1);
  if (const auto port = host.rfind(':'); port != std::string::npos) {
    const auto number = to_number<unsigned>(std::string_view{host}.substr(port + 1));
    if (port + 1 == host.size() || number == 80U || number == 443U)
      host.resize(port);
  }
  uri.replace(start, length, host);
  boost::replace_first(uri, "file:/localhost/", "file:/");
  return uri;
}

/// The URI as the most lenient server would read it, so that no spelling gets around a deny rule.
std::string plainest(std::string_view uri) {
  std::string plain;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    const auto digits = uri.substr(at + 1, 2);
    unsigned char escaped = 0;
    const bool is_escape =
        uri[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), escaped, 16).ptr == digits.end();
    const char character = is_escape ? static_cast<char>(escaped) : uri[at];
    at += is_escape ? 2 : 0;
    // URL parsers drop tabs and line breaks, and take a backslash for a slash.
    if (static_cast<unsigned char>(character) < ' ')
      continue;
    if (character != '/' && character != '\\')
      plain += character;
    else if (plain.ends_with("/."))
      plain.pop_back();
    else if (!plain.ends_with('/'))
      plain += '/';
  }
  boost::to_lower(plain, std::locale::classic());
  boost::trim(plain, std::locale::classic());

  return plain;
}

/// Where such a URI leads, only its server knows.
bool climbs(std::string_view plain) {
  const auto has = [&](std::string_view part) { return boost::contains(plain, part); };
  return has("/../") || has("/..?") || has("/..#") || plain.ends_with("/..");
}

bool denies(const rule& deny, const registration& server, family which, const component& part) {
  if (deny.covers(server))
    return true;
  if (is_named(which))
    return deny.names(server, which, part);
  if (!deny.is_for_uris())
    return false;
  const auto plain = plainest(part.key);
  const auto glob = plainest(deny.glob);
  const auto fits = [](std::string_view pattern, std::string_view uri) {
    return glob_matches(pattern, uri) ||
           glob_matches(pattern, uri.substr(0, uri.find_first_of("?#")));
  };
  return climbs(plain) || fits(glob, plain) ||
         (boost::contains(glob, ":/") &&
          fits(with_plain_authority(glob), with_plain_authority(plain)));
}

bool grants(const rule& allow, const registration& server, family which, const component& part) {
  if (allow.opens(server))
    return true;
  if (is_named(which))
    return allow.names(server, which, part);
  if (!allow.is_for_uris())
    return false;
  // A template is shown if it could make an allowed URI. Each one that it makes is checked.
  if (const auto fixed = part.key.substr(0, part.key.find('{'));
      which == family::templates && !fixed.empty() && allow.glob.starts_with(fixed))
    return true;
  return glob_matches(allow.glob, part.key) && (allow.glob == "*" || !climbs(plainest(part.key)));
}

bool any_rule(const std::vector<std::string>& rules, std::predicate<const rule&> auto&& holds) {
  return std::ranges::any_of(rules, [&](const std::string& text) { return holds(rule{text}); });
}

bool any_part(const listing& listed, std::predicate<family, const component&> auto&& holds) {
  return std::ranges::any_of(families, [&](family which) {
    return std::ranges::any_of(listed.components[which],
                               [&](const component& part) { return holds(which, part); });
  });
}

} // namespace

bool declares_read_only(std::string_view tool) {
  return raw::find(raw::find(tool, "annotations"), "readOnlyHint") == "true";
}

access access::of(const profile_table& profiles, const verified_caller& caller) {
  access made;
  if (const auto* const groups = caller.groups()) {
    const auto is_theirs = [&](const std::string& group) {
      return group == "*" || std::ranges::binary_search(*groups, group);
    };
    for (const auto& [name, candidate] : profiles)
      if (std::ranges::any_of(candidate->groups, is_theirs))
        made.profiles_.push_back(candidate);
  } else if (caller.standing().empty()) {
    made.is_unlimited_ = caller.is_owner();
  } else if (auto named = find_profile(profiles, caller.standing())) {
    made.profiles_.push_back(std::move(named));
  }
  return made;
}

access access::of_agent(const profile_table& profiles, const std::string& name) {
  access made;
  made.is_unlimited_ = name == owner_principal;
  if (auto named = find_profile(profiles, name))
    made.profiles_.push_back(std::move(named));
  return made;
}

std::vector<std::string> access::agents() const {
  std::vector<std::string> names;
  if (is_unlimited_)
    names.emplace_back(owner_principal);
  for (const auto& held : profiles_)
    names.push_back(held->name);
  return names;
}

std::string access::key() const {
  std::string names = is_unlimited_ ? "*" : "";
  for (const auto& held : profiles_)
    names += held->name + " ";
  return names;
}

control_role access::role() const {
  auto highest = is_unlimited_ ? control_role::administers : control_role::none;
  for (const auto& held : profiles_)
    highest = std::max(highest, held->role);
  return highest;
}

std::size_t access::calls_per_minute() const {
  std::size_t lowest = 0;
  for (const auto& held : profiles_)
    if (held->calls_per_minute != 0 && (lowest == 0 || held->calls_per_minute < lowest))
      lowest = held->calls_per_minute;
  return lowest;
}

std::optional<tool_mode> access::tools() const {
  std::optional<tool_mode> mode;
  for (const auto& held : profiles_)
    mode = std::max(mode, held->tools);
  return mode;
}

bool access::always_loads(const registration& server, const component& tool) const {
  return std::ranges::any_of(profiles_, [&](const profile_ptr& held) {
    return any_rule(held->always_load,
                    [&](const rule& load) { return grants(load, server, family::tools, tool); });
  });
}

bool access::may_register(std::string_view name) const {
  const auto fits = [&](const std::string& glob) { return glob_matches(glob, name); };
  return role() >= control_role::operates || std::ranges::any_of(profiles_, [&](const auto& held) {
           return std::ranges::any_of(held->registers, fits);
         });
}

bool access::may_use_private_addresses() const {
  return role() == control_role::administers ||
         std::ranges::any_of(profiles_, &profile::private_addresses);
}

bool access::forbids(const registration& server, family which, const component& part) const {
  return std::ranges::any_of(profiles_, [&](const profile_ptr& held) {
    return any_rule(held->deny,
                    [&](const rule& deny) { return denies(deny, server, which, part); });
  });
}

bool access::allows(const registration& server, family which, const component& part) const {
  const auto is_granted_by = [&](const profile_ptr& held) {
    return any_rule(held->allow,
                    [&](const rule& allow) { return grants(allow, server, which, part); }) &&
           (!held->read_only || which != family::tools || declares_read_only(part.content.view()));
  };
  return is_unlimited_ ||
         (std::ranges::any_of(profiles_, is_granted_by) && !forbids(server, which, part));
}

bool access::allows_uri(const registration& server, std::string_view uri) const {
  return is_unlimited_ || allows(server, family::resources, {.key = std::string{uri}});
}

bool access::shows(const registration& server, const listing* listed) const {
  const auto has_rule = [&](std::vector<std::string> profile::* rules, auto holds) {
    return std::ranges::any_of(profiles_, [&](const profile_ptr& held) {
      return any_rule((*held).*rules, [&](const rule& one) { return (one.*holds)(server); });
    });
  };
  if (is_unlimited_ || has_rule(&profile::deny, &rule::covers))
    return is_unlimited_;
  if (listed != nullptr && listed->traits.awaits_login &&
      has_rule(&profile::allow, &rule::may_name))
    return true;
  return has_rule(&profile::allow, &rule::opens) ||
         (listed != nullptr && any_part(*listed, [&](family which, const component& part) {
            return allows(server, which, part);
          }));
}

std::vector<std::string> idle_deny_rules(const profile& rules, const snapshot& catalog) {
  auto idle = rules.deny;
  std::erase_if(idle, [&](const std::string& text) {
    const rule deny{text};
    const auto is_covered = [&](const auto& server) { return deny.covers(*server.second); };
    const auto has_match = [&](const auto& listed) {
      const auto& server = *catalog.servers.at(listed.first.server);
      return any_part(*listed.second, [&](family which, const component& part) {
        return denies(deny, server, which, part) ||
               (which == family::templates && grants(deny, server, which, part));
      });
    };
    return std::ranges::any_of(catalog.servers, is_covered) ||
           std::ranges::any_of(catalog.listings, has_match);
  });
  return idle;
}

std::optional<std::string> rule_fault(std::string_view text) {
  const rule parsed{text};
  if (parsed.glob.empty() || text.size() > limits::reference_bytes)
    return fmt::format("a rule must have 1 to {} bytes", limits::reference_bytes);
  if (boost::trim_copy(std::string{parsed.glob}) != parsed.glob)
    return "it begins or ends with a space";
  const auto colon = text.find(':');
  if (parsed.kind == rule_kind::any && colon != std::string_view::npos &&
      !text.substr(colon).starts_with("://"))
    return R"(what stands before ":" must be "server", "tool", "prompt" or "resource")";
  return std::nullopt;
}

bool glob_matches(std::string_view glob, std::string_view text) {
  const auto first = glob.find('*');
  if (first == std::string_view::npos)
    return glob == text;
  const auto last = glob.rfind('*');
  const auto tail = glob.substr(last + 1);
  if (text.size() < first + tail.size() || !text.starts_with(glob.substr(0, first)) ||
      !text.ends_with(tail))
    return false;
  text = text.substr(first, text.size() - first - tail.size());
  for (auto star = first; star < last;) {
    const auto next = glob.find('*', star + 1);
    const auto piece = glob.substr(star + 1, next - star - 1);
    const auto found = text.find(piece);
    if (found == std::string_view::npos)
      return false;
    text.remove_prefix(found + piece.size());
    star = next;
  }
  return true;
}

} // namespace fleetgate
