#include "actors/session/references.hpp"

#include "actors/child/upstream.hpp"
#include "actors/rules/names.hpp"
#include "actors/rules/uri_routing.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

std::string text_block(std::string_view text) {
  return fmt::format(R"({{"type":"text","text":{}}})", raw::quote(text));
}

std::string task_reference(std::string_view id) {
  return fmt::format("{}{}", reference_memory::task_mark, id);
}

} // namespace

std::optional<std::string> audio_as_text(std::string_view block, protocol_version client) {
  if (client >= protocol_version::v2025_03_26 || !raw::says(raw::find(block, "type"), "audio"))
    return std::nullopt;
  return text_block(fmt::format("Audio ({}), which this client's protocol version cannot carry",
                                raw::text(raw::find(block, "mimeType"))));
}

std::vector<edit> reference_keeper::edit_result(const rpc_message& answer, rpc_method method,
                                                protocol_version client) {
  if (method == rpc_method::tools_call)
    edit_task(upstream::task_made_by(answer), true);
  else if (target_key(method) == "taskId")
    edit_task(answer.get("taskId"), false);
  if (!answer.meta().empty()) {
    edit_task(raw::find(answer.get_meta(meta_key::related_task), "taskId"), false);
    edit_uri(raw::find(answer.get_meta("ui"), "resourceUri"));
    edit_uri(answer.get_meta("ui/resourceUri"));
  }

  if (client < protocol_version::v2025_03_26 || answer.has_uri()) {
    // A finished modern task has its result inside it.
    for (const auto blocks : {answer.get("content"), raw::find(answer.get("result"), "content")})
      for (const auto block : raw::elements(blocks))
        edit_block(block, client);
    for (const auto message : raw::elements(answer.get("messages")))
      edit_block(raw::find(message, "content"), client);
    for (const auto contents : raw::elements(answer.get("contents")))
      edit_uri(raw::find(contents, "uri"));
  }
  return std::exchange(edits_, {});
}

void reference_keeper::edit_block(std::string_view block, protocol_version client) {
  const auto members = raw::members(block);
  const auto text_of = [&](std::string_view name) { return raw::text(raw::find(members, name)); };
  const auto type = text_of("type");
  if (type == "resource") {
    edit_uri(raw::find(raw::find(members, "resource"), "uri"));
  } else if (type == "resource_link" && client >= protocol_version::v2025_06_18) {
    edit_uri(raw::find(members, "uri"));
  } else if (type == "resource_link") {
    const auto description = text_of("description");
    edits_.push_back(
        {block, text_block(fmt::format("Resource \"{}\": {}{}{}", text_of("name"),
                                       public_uri(text_of("uri")), description.empty() ? "" : "\n",
                                       description))});
  } else if (auto text = audio_as_text(block, client)) {
    edits_.push_back({block, std::move(*text)});
  }
}

void reference_keeper::edit_uri(std::string_view value) {
  if (!raw::is_string(value))
    return;
  const auto uri = raw::text(value);
  if (const auto shown = public_uri(uri); shown != uri)
    edits_.push_back({value, raw::quote(shown)});
}

std::string reference_keeper::public_uri(const std::string& uri) {
  const auto found = route_uri(view_, uri, memory_.server_of(uri));
  if (found.way == nullptr) {
    if (!uri.starts_with(reference_memory::task_mark))
      remember(uri);
    return uri;
  }
  return found.way->server->id == server_ && found.uri == uri ? uri : alias_prefix() + uri;
}

void reference_keeper::edit_task(std::string_view value, bool is_new) {
  if (!raw::is_string(value))
    return;
  const auto id = raw::text(value);
  const auto shown = public_task(id);
  if (is_new)
    remember(task_reference(shown));
  if (shown != id)
    edits_.push_back({value, raw::quote(shown)});
}

std::string reference_keeper::public_task(const std::string& id) const {
  const auto owner = memory_.server_of(task_reference(id));
  return owner.empty() || owner == server_ ? id : alias_prefix() + id;
}

std::string reference_keeper::alias_prefix() const {
  return names::alias_prefix({.id = server_});
}

void reference_keeper::remember(const std::string& reference) {
  memory_.remember(reference, server_);
  if (reference.size() <= limits::reference_bytes)
    news_.push_back(reference);
}

} // namespace fleetgate
