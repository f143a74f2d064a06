#include "runtime/trace/payload_mask.hpp"

#include "messages/meta_tool.hpp"
#include "messages/wire/json_reader.hpp"
#include "messages/wire/protocol.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

namespace fleetgate::trace {

/// What is known of an object, or of each object in an array.
struct payload_mask::shape {
  using part = std::pair<std::string_view, const shape*>;

  std::span<const std::string_view> kept;
  std::span<const part> parts;
  /// The shape of all other members, whose names the peer has chosen.
  const shape* others = nullptr;
  /// Whether the names of all other members are a payload too.
  bool hides_names = false;
};

namespace {

using shape = payload_mask::shape;

template <std::size_t Count>
using names = std::array<std::string_view, Count>;
template <std::size_t Count>
using parts = std::array<shape::part, Count>;

constexpr auto uri_kept = std::to_array<std::string_view>({"uri", "resourceUri"});
constexpr shape with_uri{uri_kept};

constexpr auto block_kept = std::to_array<std::string_view>({"type", "uri"});
constexpr parts<1> block_parts{{{"resource", &with_uri}}};
constexpr shape block{block_kept, block_parts};

constexpr names<1> turn_kept{"role"};
constexpr parts<1> turn_parts{{{"content", &block}}};
constexpr shape turn{turn_kept, turn_parts};

constexpr auto failure_kept = std::to_array<std::string_view>({"code", "retryable", "delivered"});
constexpr shape own_failure{failure_kept};

constexpr auto meta_kept = std::to_array<std::string_view>(
    {meta_key::version, meta_key::capabilities, meta_key::client_info, meta_key::server_info,
     meta_key::log_level, meta_key::subscription, meta_key::related_task, meta_key::progress_token,
     "ui/resourceUri"});
constexpr parts<2> meta_parts{{{"ui", &with_uri}, {meta_key::failure, &own_failure}}};
constexpr shape meta{meta_kept, meta_parts};

constexpr auto response_kept = std::to_array<std::string_view>({"action", "roots"});
constexpr shape input_response{response_kept};
constexpr shape input_responses{.others = &input_response};

constexpr shape arguments{.hides_names = true};

constexpr auto params_kept = std::to_array<std::string_view>(
    {"name", "uri", "ref", "taskId", "cursor", "level", "requestId", "progressToken", "progress",
     "total", "status", "protocolVersion", "capabilities", "clientInfo", "notifications", "mode"});
constexpr parts<4> params_parts{{{"_meta", &meta},
                                 {"arguments", &arguments},
                                 {"inputResponses", &input_responses},
                                 {"messages", &turn}}};
constexpr shape params{params_kept, params_parts};

constexpr names<1> finding_kept{"limit"};
constexpr shape finding{finding_kept};
constexpr auto calling_kept =
    std::to_array<std::string_view>({"name", "catalog_generation", "snapshot_digest"});
constexpr parts<1> calling_parts{{{"arguments", &arguments}}};
constexpr shape calling{calling_kept, calling_parts};
constexpr auto loading_kept =
    std::to_array<std::string_view>({"tools", "servers", "once", "evict"});
constexpr shape loading{loading_kept};
constexpr auto showing_kept = std::to_array<std::string_view>({"server", "cursor"});
constexpr shape showing{showing_kept};
/// In the order of `meta_tool`.
constexpr std::array meta_tool_arguments{&finding, &calling, &calling, &loading,
                                         &loading, &showing, &showing};

constexpr names<1> request_kept{"method"};
constexpr parts<1> request_parts{{{"params", &params}}};
constexpr shape input_request{request_kept, request_parts};
constexpr shape input_requests{.others = &input_request};

constexpr names<1> data_kept{"supported"};
constexpr parts<1> data_parts{{{"elicitations", &params}}};
constexpr shape error_data{data_kept, data_parts, nullptr, true};

constexpr auto task_kept = std::to_array<std::string_view>({"taskId", "status", "ttl"});
constexpr shape task{task_kept};

constexpr parts<1> outcome_parts{{{"content", &block}}};
constexpr shape task_outcome{{}, outcome_parts};

constexpr auto result_kept =
    std::to_array<std::string_view>({"resultType", "isError", "taskId", "status", "ttl", "ttlMs",
                                     "cacheScope", "action", "roots", "code"});
constexpr parts<9> result_parts{{{"_meta", &meta},
                                 {"content", &block},
                                 {"contents", &with_uri},
                                 {"messages", &turn},
                                 {"inputRequests", &input_requests},
                                 {"task", &task},
                                 {"tasks", &task},
                                 {"result", &task_outcome},
                                 {"data", &error_data}}};
constexpr shape result{result_kept, result_parts};

constexpr auto definitions_kept = std::to_array<std::string_view>(
    {"resultType", "ttlMs", "cacheScope", "tools", "resources", "resourceTemplates", "prompts",
     "nextCursor", "protocolVersion", "supportedVersions", "capabilities", "serverInfo",
     "instructions"});
constexpr parts<1> definitions_parts{{{"_meta", &meta}}};
constexpr shape definitions{definitions_kept, definitions_parts};

constexpr auto envelope_kept = std::to_array<std::string_view>({"jsonrpc", "id", "method"});
constexpr parts<3> envelope_parts{{{"params", &params}, {"result", &result}, {"error", &result}}};
constexpr shape envelope{envelope_kept, envelope_parts};

bool is_kept(std::string_view name, const shape& form) {
  return std::ranges::find(form.kept, name) != form.kept.end();
}

const shape* shape_of(std::string_view name, const shape& form) {
  const auto found = std::ranges::find(form.parts, name, &shape::part::first);
  return found != form.parts.end() ? found->second : form.others;
}

/// Whether a result is a list or the answer to a handshake.
bool holds_definitions(std::span<const raw::member> members) {
  const auto has = [&](std::string_view name) { return !raw::find(members, name).empty(); };
  constexpr std::array marks{"tools",   "resources",    "resourceTemplates",
                             "prompts", "capabilities", "supportedVersions"};
  constexpr std::array payloads{"content", "structuredContent", "contents", "messages"};
  return std::ranges::any_of(marks, has) && std::ranges::none_of(payloads, has);
}

/// A value that has been masked ends in its alias: `"~A~"`, `["~A~"]` or `{"~A~":0}`.
bool is_masked(std::string_view json) {
  const auto at = json.rfind("\"~");
  return at != std::string_view::npos && aliases::find(json.substr(at + 1)) == 0 &&
         (raw::is_object(json) ? json.substr(at + 1 + aliases::length) == "\":0}"
                               : json.size() <= aliases::length + 4);
}

/// Writes a text again with some of its parts replaced, which must come in order.
class rewriter {
public:
  explicit rewriter(std::string_view whole) : rest_(whole) {}

  void replace(std::string_view part, std::string_view replacement) {
    done_.append(rest_.begin(), part.begin()).append(replacement);
    rest_ = {part.end(), rest_.end()};
  }

  std::string finish() { return std::move(done_.append(rest_)); }

private:
  std::string done_;
  std::string_view rest_;
};

void for_each_scalar(raw::reader& json, const std::function<void(std::string_view)>& visit) {
  if (json.peek() == '{')
    json.object([&](std::string_view key) {
      visit(key);
      for_each_scalar(json, visit);
    });
  else if (json.peek() == '[')
    json.array([&] { for_each_scalar(json, visit); });
  else if (const auto scalar = json.value(); !scalar.empty())
    visit(scalar);
}

} // namespace

std::string payload_mask::message(std::string_view json) const {
  const auto start = std::min(json.find_first_not_of(" \t\r\n"), json.size());
  return std::string{json.substr(0, start)} + walk(json.substr(start), envelope);
}

std::string payload_mask::answer(std::string_view json) const {
  return walk(json, result);
}

std::string payload_mask::text(std::string plain_text) const {
  if (keeps_payloads_)
    secrets_.replace_in(plain_text, names_);
  else if (!names_.is_replaying() || !aliases::is_alias(plain_text))
    return names_.of(plain_text);
  return plain_text;
}

std::string payload_mask::value(std::string_view json) const {
  if (keeps_payloads_)
    return without_secrets(json);
  if (json.empty() || json == "null" || json == R"("")" ||
      (names_.is_replaying() && is_masked(json)))
    return std::string{json};
  const auto alias =
      raw::quote(raw::is_string(json) ? names_.of(raw::text(json)) : names_.of(json));
  if (raw::is_object(json))
    return fmt::format("{{{}:0}}", alias);
  return raw::is_array(json) ? fmt::format("[{}]", alias) : alias;
}

std::string payload_mask::walk(std::string_view json, const shape& form) const {
  if (!raw::is_object(json) && (!raw::is_array(json) || form.hides_names))
    return value(json);
  if (form.hides_names && !keeps_payloads_)
    return collapse(json, form);
  if (form.hides_names)
    return without_secrets(json);
  rewriter out{json};
  if (raw::is_array(json)) {
    for (const auto element : raw::elements(json))
      out.replace(element, walk(element, form));
    return out.finish();
  }
  const auto members = raw::members(json);
  const auto& known = &form == &result && holds_definitions(members) ? definitions : form;
  const auto own_tool =
      &form == &params ? parse_meta_tool(raw::find(members, "name")) : std::nullopt;
  for (const auto& [key, member] : members) {
    const auto name = raw::text(key);
    if (own_tool && name == "arguments")
      out.replace(member,
                  walk(member, *meta_tool_arguments.at(static_cast<std::size_t>(*own_tool))));
    else if (!is_kept(name, known))
      out.replace(member, walk_member(name, member, known));
  }
  return out.finish();
}

std::string payload_mask::walk_member(std::string_view name, std::string_view json,
                                      const shape& form) const {
  // The node's own state holds no payload. Its seal gets an alias wherever it stands.
  if (name == "requestState" && json.starts_with(R"("fleetgate:)"))
    return std::string{json};
  // In the answer to an elicitation, `content` is what the user typed.
  const bool is_form = &form == &result && name == "content" && !raw::is_array(json);
  const auto* const inner = is_form ? nullptr : shape_of(name, form);
  return inner != nullptr ? walk(json, *inner) : value(json);
}

/// The members that matter, and then one that stands for the whole object.
std::string payload_mask::collapse(std::string_view object, const shape& form) const {
  if (names_.is_replaying() && is_masked(object))
    return std::string{object};
  std::string out = "{";
  for (const auto& [key, member] : raw::members(object)) {
    const auto name = raw::text(key);
    const auto* const inner =
        &form == &arguments && mirrored_.contains(name) ? &arguments : shape_of(name, form);
    if (is_kept(name, form) || inner != nullptr)
      out += fmt::format("{}:{},", key, inner != nullptr ? walk(member, *inner) : member);
  }
  return out + fmt::format("{}:0}}", raw::quote(names_.of(object)));
}

std::string payload_mask::without_secrets(std::string_view json) const {
  rewriter out{json};
  raw::reader source{json};
  for_each_scalar(source, [&](std::string_view scalar) {
    auto said = raw::is_string(scalar) ? raw::text(scalar) : std::string{scalar};
    if (secrets_.replace_in(said, names_))
      out.replace(scalar, raw::quote(said));
  });
  return out.finish();
}

} // namespace fleetgate::trace
