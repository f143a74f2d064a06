#include "adapters/config/inventory_form.hpp"

#include "adapters/config/document.hpp"
#include "adapters/config/entry_form.hpp"
#include "adapters/discovery/addresses.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <cmath>

namespace fleetgate {
namespace {

namespace json = boost::json;
using config::entry_fields;

constexpr std::array inventory_keys{std::pair{"services", node_type::service},
                                    std::pair{"devices", node_type::device}};

void refuse_other_keys(entry_fields& fields) {
  fields.text("description");
  for (const auto& key : fields.unread_keys())
    if (key.find_first_of("_$/#") != 0)
      fields.complain(fmt::format(R"("{}" is not a key here)", discovery::public_label(key)));
}

/// It does not repeat the name.
std::optional<std::string> graph_name_fault(std::string_view name) {
  if (name.empty() || name.size() > limits::graph_text_bytes)
    return fmt::format("a name must have 1 to {} bytes", limits::graph_text_bytes);
  if (name.front() == ' ' || name.back() == ' ' || discovery::public_label(name) != name)
    return R"(a name cannot hold a URL, a password or a control character, or end in a space)";
  if (type_of(name))
    return R"(a name cannot begin with a type, such as "service:")";
  return std::nullopt;
}

bool has_web_scheme(const std::string& url) {
  return url.starts_with("http://") || url.starts_with("https://");
}

bool is_web_address(const std::string& url) {
  return has_web_scheme(url) && boost::urls::parse_uri(url).has_value();
}

bool is_socket_address(const std::string& url) {
  return url.starts_with("unix:///");
}

std::optional<std::string> watch_fault(const watch_order& watch) {
  const auto& url = watch.url.reveal();
  const auto where = discovery::host_of(url);
  if (watch.kind == watch_kind::docker && !is_socket_address(url) && !is_web_address(url))
    return R"(Docker needs a "url" such as unix:///var/run/docker.sock)";
  if (watch.kind == watch_kind::home_assistant && (!is_web_address(url) || watch.token == secret{}))
    return R"(Home Assistant needs a "token", and a "url" that begins with http:// or https://)";
  if (watch.kind == watch_kind::check &&
      (!where || where->port == 0 || (has_web_scheme(url) && !is_web_address(url))))
    return R"("check" needs a URL or HOST:PORT, in itself or in "url")";
  if (watch.interval < limits::shortest_check_interval)
    return R"("interval_s" must be at least 0.1)";
  return std::nullopt;
}

class inventory_reader {
public:
  /// A push has no `settle`.
  inventory_reader(const json::value& file, const inventory_settlers* settle)
    : file_(file), devices_(config::object_at(file, {"devices"})), settle_(settle) {}

  outcome<inventory> read() {
    inventory entries;
    for (const auto& [key, type] : inventory_keys) {
      const auto& listed = config::member(file_, {key});
      if (!listed.is_null() && !listed.is_object())
        return failure{.message =
                           fmt::format(R"("{}" must be an object with a key for each)", key)};
      const auto& members = config::object_at(listed, {});
      if (entries.size() + members.size() > limits::inventory_entries)
        return failure{failure_code::too_large,
                       fmt::format("it has more than {} services and devices; split it",
                                   limits::inventory_entries)};
      for (const auto& [name, value] : members) {
        auto entry = read_entry(name, value);
        if (!entry)
          return failure{.message =
                             fmt::format(R"("{}" in "{}": {})", discovery::public_label(name), key,
                                         entry.error().message)};
        entries.emplace(node_id(type, name), std::move(*entry));
      }
    }
    return entries;
  }

private:
  outcome<inventory_entry> read_entry(std::string_view name, const json::value& declared) {
    if (auto fault = graph_name_fault(name))
      return failure{.message = std::move(*fault)};
    if (!declared.is_object() && !declared.is_null())
      return failure{.message = "it must be an object"};
    entry_fields fields{config::object_at(declared, {})};
    is_literal_ = fields.flag("literal").value_or(false);
    inventory_entry entry{discovery::public_label(fields.text("label").value_or("")),
                          secret{settled(fields, "url", &inventory_settlers::text)}};
    if (const auto& url = entry.url.reveal();
        !url.empty() && !is_socket_address(url) && !discovery::host_of(url))
      fields.complain(
          R"("url" must be a URL or HOST:PORT, with special characters percent-encoded)");
    if (const auto* const needs = fields.take("depends_on")) {
      if (!needs->is_array())
        fields.complain(R"("depends_on" must be a list)");
      for (const auto& need : config::array_at(*needs, {}))
        entry.depends_on.push_back(read_dependency(need, fields));
    }
    settle_ != nullptr ? read_watch(fields, entry) : read_condition(fields, entry);
    refuse_other_keys(fields);
    if (fields.problem())
      return fields.problem().value();
    return entry;
  }

  std::string settled(entry_fields& fields, std::string_view key,
                      text_settler inventory_settlers::* how) const {
    auto text = fields.text(key).value_or("");
    if (!is_literal_ && text == config::redacted)
      fields.complain(
          R"(it holds "<redacted>"; export it again with `fleetgate export --secrets`)");
    if (text.empty() || is_literal_ || settle_ == nullptr || !(settle_->*how))
      return text;
    auto meant = (settle_->*how)(boost::trim_copy(text));
    if (!meant)
      fields.complain(meant.error().message);
    return meant ? boost::trim_copy(*meant) : text;
  }

  dependency read_dependency(const json::value& need, entry_fields& owner) const {
    entry_fields fields{need.is_object() ? need.get_object() : json::object{{"on", need}}};
    dependency read{.on = fields.text("on").value_or(""),
                    .confidence = fields.fraction("confidence").value_or(1),
                    .is_optional = fields.flag("optional").value_or(false)};
    const auto type = type_of(read.on);
    if (type && type < node_type::service)
      fields.complain("it can name only services and devices");
    if (const auto fault = graph_name_fault(type ? name_in(read.on) : read.on))
      fields.complain(*fault);
    if (!type)
      read.on =
          node_id(devices_.contains(read.on) ? node_type::device : node_type::service, read.on);
    refuse_other_keys(fields);
    if (fields.problem())
      owner.complain(R"(in "depends_on": )" + fields.problem().value().message);
    return read;
  }

  void read_watch(entry_fields& fields, inventory_entry& entry) const {
    watch_order watch{.url = entry.url};
    const auto* const check = fields.take("check");
    const auto discover = fields.text("discover");
    if (check != nullptr && !check->is_bool())
      watch.url = secret{settled(fields, "check", &inventory_settlers::text)};
    const bool checks = check != nullptr && *check != false;
    if (fields.has("token") && discover != "home-assistant")
      fields.complain(R"("token" needs "discover": "home-assistant")");
    if ((fields.has("interval_s") && !checks) || (fields.has("ca_file") && !checks && !discover))
      fields.complain(R"("interval_s" and "ca_file" need a "check")");
    if (!checks && !discover)
      return;
    if (discover == "docker" || discover == "home-assistant")
      watch.kind = discover == "docker" ? watch_kind::docker : watch_kind::home_assistant;
    else if (discover)
      fields.complain(R"("discover" must be "docker" or "home-assistant")");
    if (checks && discover)
      fields.complain(R"("discover" checks it already; remove "check")");
    if (watch.kind == watch_kind::home_assistant)
      watch.token = secret{settled(fields, "token", &inventory_settlers::text)};
    if (checks)
      watch.interval = fields.duration("interval_s", seconds{1}).value_or(watch.interval);
    watch.ca_file = settled(fields, "ca_file", &inventory_settlers::path);
    if (auto fault = watch_fault(watch))
      fields.complain(std::move(*fault));
    entry.watch = std::move(watch);
  }

  static void read_condition(entry_fields& fields, inventory_entry& entry) {
    entry.ref = discovery::public_label(fields.text("ref").value_or(""));
    if (const auto health = fields.text("health");
        health && !boost::describe::enum_from_string(health->c_str(), entry.health))
      fields.complain(R"("health" must be "healthy", "degraded", "down" or "unknown")");
  }

  const json::value& file_;
  const json::object& devices_;
  const inventory_settlers* settle_;
  bool is_literal_ = false;
};

json::value write_dependency(const dependency& need) {
  if (need == dependency{need.on})
    return json::string{need.on};
  return json::object{
      {"on", need.on}, {"confidence", need.confidence}, {"optional", need.is_optional}};
}

json::object write_inventory_entry(const inventory_entry& entry, secrets shown) {
  json::object out;
  const auto write_text = [&](std::string_view key, const std::string& text, bool is_secret) {
    if (text.empty())
      return;
    const bool is_hidden = is_secret && shown == secrets::hidden;
    out[key] = is_hidden ? config::redacted : text;
    if (!is_hidden && (text.find('$') != std::string::npos || text == config::redacted))
      out["literal"] = true;
  };
  write_text("label", entry.label, false);
  write_text("url", entry.url.reveal(), true);
  if (!entry.depends_on.empty())
    std::ranges::transform(entry.depends_on, std::back_inserter(out["depends_on"].emplace_array()),
                           write_dependency);
  if (!entry.watch)
    return out;
  const auto& watch = *entry.watch;
  if (watch.kind == watch_kind::check) {
    write_text("check", watch.url.reveal(), true);
    out["interval_s"] = in_seconds(watch.interval);
  } else {
    out["discover"] = watch.kind == watch_kind::docker ? "docker" : "home-assistant";
  }
  write_text("token", watch.token.reveal(), true);
  write_text("ca_file", watch.ca_file, false);
  return out;
}

} // namespace

std::vector<std::string> read_binds(entry_fields& fields, std::string_view key) {
  auto names = fields.list(key).value_or(std::vector<std::string>{});
  for (auto& name : names) {
    const auto type = type_of(name);
    name = type ? std::string{name_in(name)} : name;
    const auto fault = graph_name_fault(name);
    if (fault || type.value_or(node_type::service) != node_type::service)
      fields.complain(R"(in "binds": )" + fault.value_or("it can name only services"));
  }
  return names;
}

outcome<inventory_ptr> read_inventory(const json::value& file, const inventory_settlers& settle) {
  auto entries = inventory_reader{file, &settle}.read();
  if (!entries)
    return entries.error();
  return entries->empty() ? nullptr : std::make_shared<const inventory>(std::move(*entries));
}

void write_inventory(json::object& file, const inventory& declared, secrets shown) {
  for (const auto& [id, entry] : declared) {
    const auto* const key = type_of(id) == node_type::device ? "devices" : "services";
    file.emplace(key, json::object{}).first->value().get_object()[name_in(id)] =
        write_inventory_entry(entry, shown);
  }
}

outcome<pushed_inventory> read_push(std::string_view body) {
  auto file = parse_own_json(body);
  if (!file.is_object())
    return failure{.message = "The body must be a JSON object"};
  auto entries = inventory_reader{file, nullptr}.read();
  if (!entries)
    return entries.error();
  pushed_inventory pushed{std::move(*entries)};
  for (const auto& [key, type] : inventory_keys)
    file.get_object().erase(key);
  entry_fields fields{std::move(file.get_object())};
  pushed.lifetime = fields.duration("ttl_s", seconds{1}).value_or(pushed.lifetime);
  if (const auto* const binds = fields.take("binds")) {
    const auto& servers = config::object_at(*binds, {});
    entry_fields lists{servers};
    for (const auto& server : servers)
      pushed.binds[server.key()] = read_binds(lists, server.key());
    if (!binds->is_object() || lists.problem())
      fields.complain(
          R"("binds" must be an object with a list of services' names for each server)");
  }
  refuse_other_keys(fields);
  if (fields.problem())
    return fields.problem().value();
  return pushed;
}

} // namespace fleetgate
