#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// The `result` of a part's answer, or nothing if it failed.
std::optional<std::string> result_of(const splice& answer) {
  const auto text = answer.str();
  const auto result = raw::find(text, "result");
  return result.empty() ? std::nullopt : std::optional{std::string{result}};
}

} // namespace

// -- Requests that have parts ---------------------------------------------------------------------

void session::listen(const client_request& request) {
  std::set<std::string> uris;
  for (const auto uri :
       raw::elements(raw::find(request.message->get("notifications"), "resourceSubscriptions")))
    if (raw::is_string(uri) && uris.size() < limits::watched_resources)
      uris.insert(raw::text(uri));
  if (refuse_if_full(request, uris.size()))
    return;
  auto number = gather(request, uris.size(), {uris.begin(), uris.end()});
  for (const auto& uri : uris)
    begin_own(number++, request, rpc_method::subscribe, uri);
}

/// A server's own list could show other principals' tasks, so each is asked for by its id.
void session::list_tasks(const client_request& request) {
  const auto tasks = state_.references.tasks();
  if (refuse_if_full(request, tasks.size()))
    return;
  auto number = gather(request, tasks.size());
  for (const auto& task : tasks)
    begin_own(number++, request, rpc_method::task_get, task);
}

void session::on(const batch_from_client& batch) {
  if (!state_.agreed || state_.agreed->version != protocol_version::v2025_03_26)
    return reply(batch.from, {batch.from.number,
                              compose::error({}, rpc_code::invalid_request,
                                             "Only protocol version 2025-03-26 has batches"),
                              true, answer_status::bad_request});
  auto number = gather({batch.from}, batch.texts.size());
  for (const auto& text : batch.texts) {
    const auto part = number++;
    const auto message = rpc_message::parse(text);
    if (!message)
      collect({part, compose::refusal(message.error())});
    else if (!(*message)->is_request())
      collect({part});
    if (message)
      on(from_client{*message, {.number = part}});
  }
}

/// Begins a request of the session's own, for the client of `cause`.
void session::begin_own(std::uint64_t number, const client_request& cause, rpc_method method,
                        const std::string& target) {
  // Of the client's `_meta`, which may be large, only what chooses the child is repeated.
  const auto meta = fmt::format(
      R"(,"_meta":{{"{}":"{}","{}":{}}})", meta_key::version, to_string(cause.version),
      meta_key::capabilities,
      raw::is_object(raw::find(capabilities_of(cause), "roots")) ? R"({"roots":{}})" : "{}");
  const auto params = fmt::format(R"({{"{}":{}{}}})", target_key(method), raw::quote(target),
                                  is_modern(cause.version) ? meta : "");
  const exchange nobody{.number = number};
  begin({nobody,
         compose::as_message(compose::request(own_id, raw::quote(to_string(method)), params)),
         cause.version});
}

// -- Gathering their answers ----------------------------------------------------------------------

/// Returns the number of the first part.
std::uint64_t session::gather(const client_request& request, std::size_t parts,
                              std::vector<std::string> uris) {
  const auto first = state_.last_own_number + 1;
  // One more, so that a gathering of no parts has a number too.
  state_.last_own_number += parts + 1;
  state_.gatherings.emplace(
      state_.last_own_number,
      gathering{request, first, parts, std::move(uris), std::vector<splice>(parts)});
  return first;
}

void session::collect(to_client message) {
  const auto found = state_.gatherings.upper_bound(message.exchange);
  if (found == state_.gatherings.end() || message.exchange < found->second.first)
    return;
  auto& whole = found->second;
  if (!message.last) {
    message.exchange = whole.request.from.number;
    return reply(whole.request, std::move(message));
  }
  whole.answers.at(message.exchange - whole.first) = std::move(message.text);
  --whole.awaited;
}

void session::after_message() {
  const auto is_whole = [](const auto& entry) { return entry.second.awaited == 0; };
  while (true) {
    const auto found = std::ranges::find_if(state_.gatherings, is_whole);
    if (found == state_.gatherings.end())
      return;
    complete(state_.gatherings.extract(found).mapped());
  }
}

void session::complete(const gathering& done) {
  const auto& request = done.request;
  if (!request.message) {
    splice array;
    for (const auto& answer : done.answers)
      if (!answer.empty())
        array << (array.empty() ? "[" : ",") << answer;
    array << (array.empty() ? "" : "]");
    return reply(request, {request.from.number, std::move(array)});
  }
  if (request.message->method() == rpc_method::listen)
    return acknowledge(done);
  std::vector<std::string> tasks;
  for (const auto& answer : done.answers)
    if (const auto task = result_of(answer))
      tasks.push_back(raw::without(*task, "_meta"));
  reply(request, answers::result(request, fmt::format(R"("tasks":[{}])", fmt::join(tasks, ","))));
}

void session::acknowledge(const gathering& listen) {
  const auto& request = listen.request;
  const auto asked = request.message->get("notifications");
  listener_record record{request};
  std::vector<std::string> honoured;
  for (const auto which : announced_families) {
    record.lists[which] = raw::find(asked, terms[which].filter) == "true";
    if (record.lists[which])
      honoured.push_back(fmt::format(R"("{}":true)", terms[which].filter));
  }
  std::vector<std::string> uris;
  for (std::size_t part = 0; part < listen.uris.size(); ++part) {
    if (result_of(listen.answers[part])) {
      record.uris.insert(listen.uris[part]);
      uris.push_back(raw::quote(listen.uris[part]));
    }
  }
  if (!uris.empty())
    honoured.push_back(fmt::format(R"("resourceSubscriptions":[{}])", fmt::join(uris, ",")));
  reply(request, {request.from.number,
                  compose::notification(
                      rpc_method::listen_acknowledged,
                      fmt::format(R"({{"notifications":{{{}}},{}}})", fmt::join(honoured, ","),
                                  compose::subscription_meta(request.message->id()))),
                  false});
  state_.listeners.emplace(request.from.number, std::move(record));
}

/// Its parts run on, and their answers find nobody.
void session::drop_gathering(std::uint64_t exchange) {
  const auto found = std::ranges::find(state_.gatherings, exchange, [](const auto& entry) {
    return entry.second.request.from.number;
  });
  if (found == state_.gatherings.end())
    return;
  const auto entry = state_.gatherings.extract(found);
  for (const auto& uri : entry.mapped().uris)
    unwatch_unless_wanted(uri);
}

} // namespace fleetgate
