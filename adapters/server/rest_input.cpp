#include "adapters/server/rest_input.hpp"

#include "adapters/config/entry_json.hpp"
#include "adapters/config/inventory_form.hpp"
#include "adapters/config/profile_form.hpp"
#include "adapters/config/surroundings.hpp"
#include "adapters/config/widget_form.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <filesystem>

namespace fleetgate::rest {
namespace {

namespace json = boost::json;
using names = std::vector<std::string>;

failure invalid(std::string message) {
  return {failure_code::invalid_input, std::move(message)};
}

/// Reads an object's members, and remembers the first that is wrong or that nobody asked for.
class form {
public:
  explicit form(json::value source) : source_(std::move(source)) {
    if (!source_.is_object())
      problem_ = invalid("The body must be a JSON object");
  }

  static form parse(std::string_view body) {
    return form{parse_own_json(body.empty() ? "{}" : body)};
  }

  template <class Value>
  std::optional<Value> take(std::string_view name, std::string_view expected) {
    auto* const object = source_.if_object();
    const auto* const member = object != nullptr ? object->if_contains(name) : nullptr;
    if (member == nullptr)
      return std::nullopt;
    auto value = json::try_value_to<Value>(*member);
    object->erase(name);
    if (value)
      return std::move(*value);
    note(invalid(fmt::format(R"("{}" must be {})", name, expected)));
    return std::nullopt;
  }

  std::string text(std::string_view name) {
    return take<std::string>(name, "a string").value_or("");
  }

  template <class Value>
  Value unwrap(outcome<Value> result) {
    if (!result)
      note(result.error());
    return result ? std::move(*result) : Value{};
  }

  template <class Value>
  outcome<Value> finish(Value value) {
    if (!problem_ && !source_.get_object().empty())
      note(invalid(fmt::format(R"(Unknown member "{}")",
                               printable(source_.get_object().begin()->key(), 100))));
    if (problem_)
      return *problem_;
    return value;
  }

private:
  void note(failure problem) {
    if (!problem_)
      problem_ = std::move(problem);
  }

  json::value source_;
  std::optional<failure> problem_;
};

outcome<seconds> read_duration(std::string_view name, std::string_view text) {
  if (const auto length = to_duration(text))
    return *length;
  return invalid(fmt::format(R"("{}" must be a time such as 90s, 15m, 12h or 30d)", name));
}

outcome<server_entry> read_server(form fields) {
  auto name = fields.text("name");
  const auto literal = fields.take<json::object>("entry", "an object");
  auto entry = fields.unwrap(read_entry(std::move(name), literal.value_or(json::object{})));
  entry.workspace = fields.unwrap(read_directory(fields.text("workspace")));
  // An entry that brings no surroundings gets the node's own.
  auto surroundings = current_surroundings();
  if (const auto directory = fields.text("directory"); !directory.empty())
    surroundings.directory = fields.unwrap(read_directory(directory)).empty() ? "/" : directory;
  if (auto variables =
          fields.take<decltype(surroundings.environment)>("environment", "an object of strings"))
    surroundings.environment = std::move(*variables);
  entry.context = record_context(surroundings);
  return fields.finish(std::move(entry));
}

} // namespace

outcome<std::string> read_directory(std::string_view path) {
  if (!path.empty() && (!path.starts_with('/') || path.find('\0') != std::string_view::npos))
    return invalid("A directory must be an absolute path");
  auto normal = std::filesystem::path{path}.lexically_normal().string();
  if (normal.ends_with('/'))
    normal.pop_back();
  return normal;
}

outcome<import_servers> read_import(std::string_view body) {
  auto fields = form::parse(body);
  import_servers order{
      .source = fields.text("source"),
      .prune = fields.take<bool>("prune", "a boolean").value_or(false),
      .unreadable = fields.take<names>("unreadable", "an array of strings").value_or(names{})};
  order.profiles = fields.unwrap(
      read_profiles(fields.take<json::value>("profiles", "an object").value_or(json::value())));
  order.widgets = fields.unwrap(
      read_widgets(fields.take<json::value>("widgets", "an object").value_or(json::value())));
  json::object declared;
  for (const auto* key : {"services", "devices"})
    declared[key] = fields.take<json::value>(key, "an object").value_or(json::value());
  order.declared = fields.unwrap(read_inventory(std::move(declared)));
  for (auto& server : fields.take<json::array>("servers", "an array").value_or(json::array{}))
    order.entries.push_back(fields.unwrap(read_server(form{std::move(server)})));
  return fields.finish(std::move(order));
}

outcome<import_servers> read_addition(std::string_view body) {
  auto entry = read_server(form::parse(body));
  if (!entry)
    return entry.error();
  return import_servers{.entries = {std::move(*entry)}};
}

outcome<refresh_servers> read_refresh(std::string_view body, const std::string& directory) {
  auto fields = form::parse(body);
  refresh_servers order{.expected_generation =
                            fields.take<std::uint64_t>("expected_generation", "a whole number"),
                        .expected_digest = fields.take<std::string>("expected_digest", "a string")};
  for (auto& name : fields.take<names>("servers", "an array of strings").value_or(names{}))
    order.servers.push_back({std::move(name), directory});
  return fields.finish(std::move(order));
}

outcome<approve_tools> read_approval(std::string_view body, server_reference server) {
  auto fields = form::parse(body);
  return fields.finish(approve_tools{
      std::move(server), fields.take<names>("tools", "an array of strings").value_or(names{}),
      fields.take<std::uint64_t>("expected_generation", "a whole number")});
}

outcome<audit_query> read_audit_query(const boost::urls::params_view& parameters) {
  audit_query query{.limit = limits::audit_page};
  const std::map<std::string, std::string*> texts{{"principal", &query.principal},
                                                  {"server", &query.server},
                                                  {"outcome", &query.outcome},
                                                  {"target", &query.target}};
  for (const auto& parameter : parameters) {
    const auto& [name, value, has_value] = parameter;
    if (const auto text = texts.find(name); text != texts.end()) {
      *text->second = value;
    } else if (name == "kind") {
      if (!boost::describe::enum_from_string(value.c_str(), query.kind.emplace()))
        return invalid(R"("kind" must be call, denial, login, read, change, definition or loss)");
    } else if (name == "since") {
      const auto age = read_duration(name, value);
      if (!age)
        return age.error();
      query.since = (std::chrono::system_clock::now() - *age).time_since_epoch() / milliseconds{1};
    } else if (name == "after") {
      query.after = to_number<std::uint64_t>(value);
      if (!query.after)
        return invalid(R"("after" must be a record's id)");
    } else if (name == "limit") {
      query.limit = to_number<std::size_t>(value).value_or(0);
    } else if (name != "follow" && name != "directory") {
      return invalid(fmt::format(R"(Unknown parameter "{}")", printable(name, 100)));
    }
  }
  if (query.limit < 1 || query.limit > limits::largest_audit_page)
    return invalid(fmt::format(R"("limit" must be from 1 to {})", limits::largest_audit_page));
  return query;
}

outcome<import_servers> read_registration(std::string_view body, const std::string& name,
                                          const verified_caller& caller) {
  auto fields = form::parse(body);
  const json::object declared{
      {"url", fields.text("url")},
      {"headers", fields.take<json::object>("headers", "an object").value_or(json::object{})},
      {"description", fields.text("description")}};
  auto entry = fields.unwrap(read_entry(name, declared));
  const seconds lease{
      fields.take<std::uint32_t>("lease_s", "a whole number").value_or(limits::lease_time.count())};
  if (lease == seconds{} || lease > limits::longest_lease)
    return invalid(fmt::format(R"("lease_s" must be from 1 to {})", limits::longest_lease.count()));
  entry.settings.lease = lease;
  return fields.finish(import_servers{lease_source(caller.principal()), {std::move(entry)}});
}

outcome<manage_logins> read_secrets(std::string_view body, server_reference server) {
  using texts = std::map<std::string, std::string>;
  auto fields = form::parse(body);
  manage_logins order{login_action::store, std::move(server)};
  for (auto& [name, value] :
       fields.take<texts>("secrets", "an object of strings").value_or(texts{}))
    order.secrets.emplace(name, std::move(value));
  return fields.finish(std::move(order));
}

outcome<token_record> read_token(std::string_view body) {
  auto fields = form::parse(body);
  token_record token{
      fields.text("name"),
      fields.take<std::string>("profile", "a string").value_or(std::string{default_profile})};
  if (const auto lifetime = fields.take<std::string>("expires_in", R"(a string such as "30d")")) {
    const auto end =
        std::chrono::system_clock::now() + fields.unwrap(read_duration("expires_in", *lifetime));
    token.expires = std::chrono::ceil<seconds>(end.time_since_epoch()).count();
  }
  return fields.finish(std::move(token));
}

json::object write_server(const server_entry& entry) {
  json::object environment;
  for (const auto& [name, value] : entry.context.environment)
    environment[name] = value.reveal();
  return {{"name", entry.name},
          {"entry", write_entry(entry, secrets::revealed)},
          {"workspace", entry.workspace},
          {"directory", entry.context.directory},
          {"environment", std::move(environment)}};
}

} // namespace fleetgate::rest
