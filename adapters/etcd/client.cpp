#include "adapters/etcd/client.hpp"

#include "adapters/etcd/wire.hpp"
#include "adapters/http/fetch.hpp"
#include "adapters/http/mcp_headers.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::etcd {
namespace {

namespace json = boost::json;

/// The gRPC statuses after which another attempt would fare no better: an invalid argument, not
/// found, permission denied, and a failed precondition.
bool is_final(const json::value& code) {
  return code == 3 || code == 5 || code == 7 || code == 9;
}

bool says_full(std::string_view message) {
  return message.find("database space exceeded") != std::string_view::npos;
}

bool asks_for_new_token(const json::value& code, std::string_view message) {
  constexpr int unauthenticated = 16;
  return code == unauthenticated ||
         message.find("revision of auth store is old") != std::string_view::npos;
}

/// Gives `done` the failure, or what `convert` makes of the answer.
template <class Result>
handler<json::value> then(handler<Result> done, const auto& convert) {
  return [done = std::move(done), convert](const outcome<json::value>& answer) {
    done(answer ? outcome<Result>{convert(*answer)} : answer.error());
  };
}

} // namespace

struct client::request {
  std::string method;
  secret body;
  handler<json::value> done;
  time_point deadline;
};

client::client(io_context& io, access to)
  : to_(std::move(to)), connections_(std::make_shared<http::client>(io)) {}

// -- Keys -----------------------------------------------------------------------------------------

void client::get(const std::string& key, handler<entry_list> done) {
  call("kv/range", {{"key", encode_key(key)}},
       then(std::move(done), [this](const json::value& answer) { return decode_range(answer); }));
}

void client::list(const std::string& prefix, handler<entry_list> done) {
  list_from(prefix, end_of(prefix), {}, std::move(done));
}

/// All pages are read at the revision of the first.
void client::list_from(const std::string& start, const std::string& end, entry_list found,
                       handler<entry_list> done) {
  const json::object range{{"key", encode_key(start)},
                           {"range_end", encode_key(end)},
                           {"limit", limits::etcd_page_keys},
                           {"revision", found.revision}};
  call("kv/range", range,
       [this, end, found = std::move(found),
        done = std::move(done)](const outcome<json::value>& answer) mutable {
         if (!answer)
           return done(answer.error());
         auto page = decode_range(*answer);
         std::ranges::move(page.entries, std::back_inserter(found.entries));
         found.revision = found.revision != 0 ? found.revision : page.revision;
         if (config::member(*answer, {"more"}) != true || page.entries.empty())
           return done(std::move(found));
         const auto next = found.entries.back().key + '\0';
         list_from(next, end, std::move(found), std::move(done));
       });
}

void client::put(const entry& written, handler<std::int64_t> done) {
  call("kv/put", encode_put(written), then(std::move(done), [this](const json::value& answer) {
         is_full_ = false;
         return number_at(answer, {"header", "revision"});
       }));
}

void client::commit(const transaction& changes, handler<verdict> done) {
  const auto guard = encode_key(changes.guard);
  json::array writes;
  const auto add = [&](std::string_view kind, json::object write) {
    writes.emplace_back(json::object{}).get_object()[kind] = std::move(write);
  };
  for (const auto& written : changes.writes) {
    if (written.value)
      add("request_put", encode_put(written));
    else
      add("request_delete_range", {{"key", encode_key(written.key)}});
  }
  if (const auto& range = changes.deletes)
    add("request_delete_range",
        {{"key", encode_key(range->first)}, {"range_end", encode_key(range->second)}});
  json::object body;
  body["compare"].emplace_array().emplace_back(
      json::object{{"key", guard}, {"target", "MOD"}, {"mod_revision", changes.guard_revision}});
  body["success"] = std::move(writes);
  body["failure"].emplace_array().emplace_back(json::object{}).get_object()["request_range"] =
      json::object{{"key", guard}};
  call("kv/txn", body,
       then(std::move(done), [this, key = changes.guard](const json::value& answer) {
         verdict given{config::member(answer, {"succeeded"}) == true,
                       number_at(answer, {"header", "revision"}),
                       {key}};
         for (const auto& response : config::array_at(answer, {"responses"}))
           for (auto& found : decode_range(config::member(response, {"response_range"})).entries)
             given.found = std::move(found);
         return given;
       }));
}

std::string client::encode_key(std::string_view key) const {
  return to_base64(to_.prefix + std::string{key});
}

json::object client::encode_put(const entry& written) const {
  return {{"key", encode_key(written.key)},
          {"value", to_base64(written.value.value_or(""))},
          {"lease", std::to_string(written.lease)}};
}

entry_list client::decode_range(const json::value& answer) const {
  entry_list found{.revision = number_at(answer, {"header", "revision"})};
  for (const auto& pair : config::array_at(answer, {"kvs"}))
    found.entries.push_back(decode_entry(pair, to_.prefix.size()));
  return found;
}

// -- Leases ---------------------------------------------------------------------------------------

void client::grant_lease(seconds lifetime, handler<std::int64_t> done) {
  call("lease/grant", {{"TTL", lifetime.count()}},
       then(std::move(done), [](const json::value& answer) { return number_at(answer, {"ID"}); }));
}

void client::renew_lease(std::int64_t lease, handler<bool> done) {
  call("lease/keepalive", {{"ID", std::to_string(lease)}},
       then(std::move(done),
            [](const json::value& answer) { return number_at(answer, {"TTL"}) > 0; }));
}

void client::revoke_lease(std::int64_t lease, std::function<void()> done) {
  call("lease/revoke", {{"ID", std::to_string(lease)}},
       [done = std::move(done)](const auto&) { done(); });
}

// -- Attempts -------------------------------------------------------------------------------------

void client::call(std::string method, const json::object& body, handler<json::value> done) {
  attempt(std::make_shared<request>(
      request{std::move(method), secret{json::serialize(body)}, std::move(done),
              std::chrono::steady_clock::now() + limits::etcd_patience}));
}

void client::attempt(const request_ptr& open) {
  const auto send = [this, open] { post(open, open->method, open->body, open->done); };
  if (to_.user.empty() || !token_.reveal().empty())
    return send();
  const json::object login{{"name", to_.user}, {"password", to_.password.reveal()}};
  post(open, "auth/authenticate", secret{json::serialize(login)},
       [this, send](const json::value& answer) {
         token_ = secret{printable(config::text_at(answer, {"token"}))};
         send();
       });
}

void client::post(const request_ptr& open, std::string_view method, secret body,
                  std::function<void(json::value)> on_success) {
  const auto on_answer = [this, open, member = member_, token = token_,
                          on_success = std::move(on_success)](outcome<http::fetched> answer) {
    if (!answer)
      return retry(open, member, answer.error().message);
    // A stream wraps each message, and each error.
    auto* const result =
        answer->body.is_object() ? answer->body.get_object().if_contains("result") : nullptr;
    auto& message = result != nullptr ? *result : answer->body;
    if (answer->status == 200 && config::member(message, {"header"}).is_object())
      return on_success(std::move(message));
    const auto& error =
        config::member(message, {"error"}).is_object() ? message.at("error") : message;
    const auto& code = config::member(error, {"code"});
    const auto cause = printable(config::text_at(error, {"message"}), 200);
    if (asks_for_new_token(code, cause)) {
      token_ = token_ == token ? secret{} : token_;
      return retry(open, to_.urls.size(), cause);
    }
    is_full_ = is_full_ || says_full(cause);
    if (is_final(code) || says_full(cause))
      return open->done(
          failure{failure_code::store_unavailable, "etcd has refused: " + cause, says_full(cause)});
    retry(open, member, cause.empty() ? fmt::format("it answered HTTP {}", answer->status) : cause);
  };
  http::fetch(*connections_,
              {.url = fmt::format("{}/v3/{}", to_.urls[member_], method),
               .ca_file = to_.ca_file,
               .public_only = false,
               .content_type = http::json_type,
               .body = std::move(body),
               .authorization = token_,
               .most_bytes = limits::etcd_answer_bytes,
               .headers = secret{std::string{needs_leader}},
               .patience = limits::etcd_attempt},
              on_answer);
}

/// Moves on from the member that has failed, unless another request has done so.
void client::retry(const request_ptr& open, std::size_t member, std::string cause) {
  if (member == member_)
    member_ = (member_ + 1) % to_.urls.size();
  after(io(), limits::etcd_pause, [this, open, cause = std::move(cause)] {
    if (std::chrono::steady_clock::now() < open->deadline)
      attempt(open);
    else
      open->done(failure{failure_code::store_unavailable, "cannot reach etcd: " + cause, true});
  });
}

} // namespace fleetgate::etcd
