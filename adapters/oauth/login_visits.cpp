#include "adapters/http/mcp_headers.hpp"
#include "adapters/oauth/login_desk.hpp"
#include "adapters/oauth/token_client.hpp"
#include "adapters/system/random.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/user_secrets.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::oauth {
namespace {

std::string random_text() {
  return to_base64url(random_bytes(32));
}

/// A user could send their link to another, and so get that one's account. The owner has no need
/// to, and all anonymous callers are one user.
bool must_confirm(const account& user) {
  return user.key.scope != owner_principal && user.key.scope != anonymous_principal;
}

/// Where the node could know who is at the browser, it must be the link's own user.
bool is_anothers(const visit& request, const account& user) {
  const bool is_knowable =
      !request.principal.empty() || (request.can_sign_in && user.key.scope.starts_with("oidc:"));
  return must_confirm(user) && is_knowable && request.principal != user.key.scope;
}

bool has_cookie(const std::string& header, const std::string& cookie) {
  std::vector<std::string> cookies;
  boost::split(cookies, header, boost::is_any_of("; "));
  return std::ranges::any_of(cookies,
                             [&](const auto& one) { return sha256(one) == sha256(cookie); });
}

page expired_page() {
  return notice_page(404, "This link no longer works",
                     "It has been used, or has expired. Ask your client for a new one.");
}

page page_for(const account& user, const outcome<login_report>& ended) {
  if (!ended)
    return notice_page(400, "The login has failed", ended.error().message);
  return notice_page(200, "Logged in to " + user.server->entry.name,
                     ended->problem
                         ? "But its tools could not be listed: " + ended->problem->message
                         : "You can close this page, and go back to your client.");
}

/// As RFC 9207 has it. An error counts only once it is known to be the provider's.
outcome<std::string> code_in(http::form fields, const authority& provider) {
  const auto refusal = [](std::string cause) {
    return failure{failure_code::authorization_denied,
                   "was not logged in to, as " + std::move(cause)};
  };
  if (fields.contains("iss") ? fields["iss"] != provider.issuer : provider.names_itself)
    return refusal("the answer is not from the provider that was asked");
  if (fields["code"].empty())
    return refusal(fmt::format(
        R"(its provider answered "{}")",
        printable(boost::trim_copy(fields["error"] + " " + fields["error_description"]), 300)));
  return fields["code"];
}

} // namespace

std::string mark_in(const visit& request) {
  const auto state = request.fields.find("state");
  if (request.path == callback_path && state != request.fields.end())
    return state->second.substr(0, node_mark_length);
  return request.path.starts_with(link_path) && request.path.size() > node_mark_length
             ? request.path.substr(request.path.size() - node_mark_length)
             : "";
}

void login_desk::on_visit(visit request, std::function<void(page)> done) {
  after(io_, {},
        [this, request = std::move(request), done = std::move(done)] { answer(request, done); });
}

void login_desk::answer(const visit& request, const page_handler& done) {
  if (request.path == callback_path)
    return come_back(request, done);
  if (request.path != document_path)
    return open_link(request, done);
  if (public_url_.empty())
    return done(expired_page());
  auto document = client_metadata(public_url_ + std::string{callback_path});
  document["client_id"] = public_url_ + std::string{document_path};
  done({200, boost::json::serialize(document), http::json_type});
}

void login_desk::open_link(const visit& request, const page_handler& done) {
  const auto found = links_.find(sha256(request.path.substr(link_path.size())));
  if (found == links_.end() || found->second.user->is_void ||
      found->second.attempts >= limits::login_attempts)
    return done(expired_page());
  auto& opened = found->second;
  const auto user = opened.user;
  if (is_anothers(request, *user))
    return done(notice_page(403, "This link is for " + user->key.scope,
                            "If that is you, sign in to the dashboard at " + public_url_ +
                                " as that user, and open the link again."));
  const auto ask = [user](std::string_view complaint) {
    const auto& entry = user->server->entry;
    return question_page(fmt::format("{} ({})", entry.name, public_target(entry.how)),
                         user->key.scope, user_secrets::names_in(entry.how), complaint);
  };
  if (opened.plan && (request.is_post || !must_confirm(*user)))
    return done(send_to_provider(opened, *opened.plan));
  if (!request.is_post)
    return done(ask({}));
  secret_map given;
  for (const auto& [name, value] : request.fields)
    given.emplace(name, value);
  store_secrets(user, given, [user, ask, done](const outcome<login_report>& ended) {
    const bool may_retype = !ended && ended.error().code == failure_code::invalid_input;
    done(may_retype ? ask(ended.error().message) : page_for(*user, ended));
  });
}

page login_desk::send_to_provider(link& opened, const login_plan& plan) {
  ++opened.attempts;
  const auto state = mark_ + random_text();
  const auto digest = sha256(state);
  auto& begun = attempts_[digest] = {opened.user, plan, secret{random_text()}};
  remember(opened.user, digest);
  page redirect{.status = 303,
                .location = authorization_url(plan.provider, plan.wanted,
                                              public_url_ + std::string{callback_path}, state,
                                              begun.verifier)};
  // Or the provider's address could be sent on in the link's place, and the question be skipped.
  if (must_confirm(*opened.user)) {
    begun.cookie = fmt::format("fleetgate-{}={}", digest.substr(0, 12), random_text());
    redirect.cookie = fmt::format("{}; Path={}; Max-Age={}; HttpOnly; SameSite=Lax{}", begun.cookie,
                                  callback_path, limits::login_time.count(),
                                  public_url_.starts_with("https:") ? "; Secure" : "");
  }
  return redirect;
}

void login_desk::come_back(const visit& request, const page_handler& done) {
  const auto state = request.fields.find("state");
  const auto digest = sha256(state != request.fields.end() ? state->second : "");
  const auto taken = attempts_.extract(digest);
  if (!taken || taken.mapped().user->is_void)
    return done(expired_page());
  const auto& begun = taken.mapped();
  const auto finish = [this, user = begun.user, digest, done](const outcome<login_report>& ended) {
    if (!ended) {
      record(user->key, user->key.scope, "login", to_string(ended.error().code));
      forget(user->key, digest);
      abandon(user->key, ended.error());
    }
    done(page_for(*user, ended));
  };
  if (!begun.cookie.empty() && !has_cookie(request.cookies, begun.cookie))
    return finish(failure{failure_code::authorization_denied,
                          "The login was begun in another browser; open the link in this one"});
  if (const auto code = code_in(request.fields, begun.plan.provider))
    redeem(begun, *code, finish);
  else
    finish(named(*begun.user, code.error()));
}

void login_desk::redeem(const attempt& begun, const std::string& code, report_handler done) {
  const auto user = begun.user;
  const auto on_tokens = [this, user, done = std::move(done)](outcome<oauth_grant> granted) {
    if (!granted) {
      planner_.forget_client(user->key.server);
      return done(named(*user, granted.error()));
    }
    const bool widens = user->held.grant && user->asked && user->asked->lacks_scope;
    change(user, {.grant = std::move(*granted)},
           widens ? login_change::widened : login_change::made, user->key.scope, done);
  };
  request_tokens({connections_, user->server}, begun.plan.wanted,
                 {{"grant_type", "authorization_code"},
                  {"code", code},
                  {"redirect_uri", public_url_ + std::string{callback_path}},
                  {"code_verifier", begun.verifier.reveal()}},
                 on_tokens);
}

} // namespace fleetgate::oauth
