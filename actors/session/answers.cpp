#include "actors/session/answers.hpp"

#include "actors/session/input.hpp"
#include "actors/session/meta_definitions.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::answers {
namespace {

to_client finish(const client_request& request, splice text,
                 answer_status status = answer_status::ok) {
  return {request.from.number, std::move(text), true,
          is_modern(request.version) ? status : answer_status::ok};
}

splice relay_edited(const client_request& request, const rpc_message_ptr& answer,
                    std::vector<edit> edits) {
  auto out = compose::open_answer(request.message->id(),
                                  answer->kind() == rpc_message::type::error ? "error" : "result");
  std::ranges::sort(edits, {}, [](const edit& change) { return change.part.begin(); });
  const auto* done = answer->body().begin();
  for (const auto& [part, replacement] : edits) {
    out.share(answer, {done, part.begin()}) << replacement;
    done = part.end();
  }
  out.share(answer, {done, answer->body().end()}) << "}";
  return out;
}

to_client relay_error(const client_request& request, const call_answered& answered) {
  const auto& answer = answered.answer;
  const bool modern = is_modern(request.version);
  const int code = answer->error_code();
  if (modern && code == rpc_code::url_elicitation_required) {
    if (input::missing_capability(request.message->get_meta(meta_key::capabilities),
                                  rpc_method::elicit, R"({"mode":"url"})"))
      return missing_capability(request, "elicitation.url");
    if (const auto requests = input::url_elicitations(*answer); !requests.empty())
      return finish(request, compose::result(request.message->id(), input::required(requests)));
  }
  int translated = code;
  if (code == rpc_code::header_mismatch || code == rpc_code::unsupported_version ||
      code == (modern ? rpc_code::url_elicitation_required : rpc_code::missing_capability))
    translated = rpc_code::internal_error;
  else if (modern && code == rpc_code::legacy_resource_not_found)
    translated = rpc_code::invalid_params;
  else if (!modern && is_modern(answered.server_version) && code == rpc_code::invalid_params &&
           request.message->method() == rpc_method::resources_read)
    translated = rpc_code::legacy_resource_not_found;
  std::vector<edit> edits;
  if (translated != code)
    edits.push_back({answer->get("code"), std::to_string(translated)});
  return finish(request, relay_edited(request, answer, std::move(edits)),
                code == rpc_code::missing_capability ? answer_status::bad_request
                                                     : answer_status::ok);
}

void edit_for_modern_client(const rpc_message& answer, rpc_method method,
                            std::vector<edit>& edits) {
  const auto type = answer.get("resultType");
  std::string added = type.empty() ? R"(,"resultType":"complete")" : "";
  if (method == rpc_method::resources_read && (type.empty() || raw::says(type, "complete"))) {
    // The same URI can lead to another child for another caller, so no shared cache may keep it.
    if (const auto scope = answer.get("cacheScope"); !scope.empty())
      edits.push_back({scope, R"("private")"});
    else
      added += R"(,"cacheScope":"private")";
    added += answer.get("ttlMs").empty() ? R"(,"ttlMs":0)" : "";
  }
  if (!added.empty())
    edits.push_back({answer.body().substr(answer.body().size() - 1, 0),
                     std::move(added.erase(0, answer.members().empty() ? 1 : 0))});
}

/// Structured content must be an object in the legacy era, so any other value is put inside one.
void edit_for_legacy_client(const rpc_message& answer, std::vector<edit>& edits) {
  if (const auto structured = answer.get("structuredContent");
      !structured.empty() && !raw::is_object(structured)) {
    edits.push_back({structured.substr(0, 0), R"({"result":)"});
    edits.push_back({structured.substr(structured.size()), "}"});
  }
}

/// A cursor is `VERSION.PAGE`, so that the pages of one listing are all of one list.
outcome<std::size_t> page_named(std::string_view cursor, const rendered_list& list) {
  if (cursor.empty() || cursor == "null")
    return 0;
  const auto text = raw::text(cursor);
  const auto dot = text.find('.');
  const auto page = to_number<std::size_t>(std::string_view{text}.substr(dot + 1));
  if (dot == list.version.size() && page && !text.starts_with(list.version))
    return failure{failure_code::catalog_generation_stale,
                   "The list has changed since this cursor was given; list again from the start",
                   true};
  if (dot != list.version.size() || !page || *page >= list.pages.size())
    return failure{failure_code::invalid_input, "This cursor was not given by this node"};
  return *page;
}

to_client page_of(const client_request& request, const rendered_list& listed, family which) {
  const auto page = page_named(request.message->get("cursor"), listed);
  if (!page)
    return fail(request, page.error());
  auto out = compose::open_answer(request.message->id(), "result");
  {
    compose::object body{out};
    body.member(terms[which].items) << "[" << listed.pages[*page] << "]";
    if (*page + 1 < listed.pages.size())
      body.member("nextCursor") << "\"" << listed.version << "." << *page + 1 << "\"";
    if (is_modern(request.version))
      compose::add_modern_members(body);
  }
  out << "}";
  return finish(request, std::move(out));
}

} // namespace

to_client relay(const client_request& request, const call_answered& answered,
                std::vector<edit> edits) {
  const auto& answer = answered.answer;
  if (answer->kind() == rpc_message::type::error)
    return relay_error(request, answered);
  if (is_modern(request.version))
    edit_for_modern_client(*answer, request.message->method(), edits);
  else if (is_modern(answered.server_version))
    edit_for_legacy_client(*answer, edits);
  return finish(request, relay_edited(request, answer, std::move(edits)));
}

to_client progress(const client_request& request, const rpc_message_ptr& notification) {
  const auto params =
      raw::replace(notification->body(), notification->get(meta_key::progress_token),
                   request.message->get_meta(meta_key::progress_token));
  return {request.from.number, compose::notification(rpc_method::progress, params), false};
}

to_client fail(const client_request& request, const failure& problem) {
  return finish(request, compose::failure_answer(*request.message, problem));
}

to_client fail_meta_tool(const client_request& request, const failure& problem) {
  return finish(request, compose::failure_result(*request.message, problem));
}

/// Many clients show a model the text alone.
to_client structured(const client_request& request, std::string_view object, bool is_error) {
  return result(request,
                fmt::format(R"("content":[{{"type":"text","text":{}}}],"structuredContent":{}{})",
                            raw::quote(object), object, is_error ? R"(,"isError":true)" : ""));
}

to_client short_list(const client_request& request, std::span<const std::string_view> tools) {
  auto page =
      fmt::format("{}{}{}", meta_definitions(), tools.empty() ? "" : ",", fmt::join(tools, ","));
  // It has one page, so any cursor is one of an earlier list.
  return page_of(request, {{bytes{std::move(page)}}, "meta-tools-first"}, family::tools);
}

to_client list(const client_request& request, const catalog_view& view, family which) {
  const bool is_legacy_tools = which == family::tools && !is_modern(request.version);
  return page_of(request, is_legacy_tools ? view.legacy_tools : view.lists[which], which);
}

to_client result(const client_request& request, std::string_view members) {
  return finish(request, compose::own_result(*request.message, members));
}

std::optional<to_client> without_server(const client_request& request, const server_traits& traits,
                                        bool watches_too_much) {
  const auto method = request.message->method();
  if (method == rpc_method::complete && !traits.completes)
    return result(request, R"("completion":{"values":[]})");
  if (method == rpc_method::subscribe && !traits.takes_subscriptions)
    return fail(request,
                {failure_code::invalid_input, "The server of this resource sends no updates"});
  if (method == rpc_method::subscribe && watches_too_much)
    return fail(request, {failure_code::rate_limited, "Too many resources are subscribed to"});
  // A legacy server gives out no state, and one that fitted a parked call would not have come here.
  if (!is_modern(traits.version) && is_modern(request.version) &&
      !request.message->get("requestState").empty())
    return fail(
        request,
        {failure_code::invalid_input,
         R"(This "requestState" is not one for this request, or has expired; begin the request again)"});
  if (!is_modern(traits.version) && input::declines_url(*request.message))
    return fail(request, {failure_code::authorization_denied,
                          "The user declined to open the server's link"});
  return std::nullopt;
}

to_client missing_capability(const client_request& request, std::string_view capability) {
  const auto dot = capability.find('.');
  const auto inner =
      dot == std::string_view::npos ? "" : fmt::format(R"("{}":{{}})", capability.substr(dot + 1));
  return finish(request,
                compose::error(request.message->id(), rpc_code::missing_capability,
                               input::lacks(capability),
                               fmt::format(R"({{"requiredCapabilities":{{"{}":{{{}}}}}}})",
                                           capability.substr(0, dot), inner)),
                answer_status::bad_request);
}

to_client header_mismatch(const client_request& request, const failure& problem) {
  return finish(request,
                compose::error(request.message->id(), rpc_code::header_mismatch, problem.message),
                answer_status::bad_request);
}

to_client no_such_method(const client_request& request) {
  return finish(request,
                compose::error(request.message->id(), rpc_code::method_not_found,
                               "Method not found: " +
                                   printable(raw::text(request.message->method_value()), 100)),
                answer_status::no_such_method);
}

} // namespace fleetgate::answers
