#include "adapters/identity/key_source.hpp"

#include "adapters/http/fetch.hpp"
#include "adapters/http/url.hpp"
#include "messages/limits.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace fleetgate {
namespace {

namespace json = boost::json;
namespace urls = boost::urls;
using std::chrono::steady_clock;

failure unusable(std::string message) {
  return {failure_code::invalid_input, std::move(message)};
}

} // namespace

std::optional<failure> check_provider(const provider_settings& provider) {
  const auto url = urls::parse_uri(provider.issuer);
  if (!url || url->encoded_host().empty() || url->has_query() || url->has_fragment() ||
      (url->scheme() != "https" && (url->scheme() != "http" || !http::is_loopback(*url))))
    return unusable(R"(--oidc-issuer must be the https:// address that tokens have as "iss")");
  if (!std::ranges::all_of(provider.scopes, is_scope))
    return unusable("--oidc-scope takes one scope, without spaces or quotes; repeat it for more");
  return std::nullopt;
}

void key_source::keep_current() {
  refresh([self = shared_from_this()] {
    after(self->connections_->io(), limits::key_refresh, [self] { self->keep_current(); });
  });
}

void key_source::refresh(std::function<void()> done) {
  waiting_.push_back(std::move(done));
  if (waiting_.size() > 1)
    return;
  const auto pause = std::chrono::ceil<milliseconds>(earliest_ - steady_clock::now());
  after(connections_->io(), std::max(pause, {}),
        [self = shared_from_this()] { self->read_metadata(); });
}

void key_source::with_metadata(std::function<void()> done) {
  metadata_.is_null() ? refresh(std::move(done)) : after(connections_->io(), {}, std::move(done));
}

outcome<http::fetch_order> key_source::endpoint(std::string_view name) const {
  if (metadata_.is_null())
    return unusable("The node cannot reach its OpenID provider; its log says why");
  const auto address = string_member(metadata_, name);
  const auto url = urls::parse_uri(address);
  // The admin has vouched for the issuer's own origin, and for no other.
  const bool is_vouched_for =
      url && http::origin_of(*url) == http::origin_of(urls::parse_uri(provider_.issuer).value());
  if (!url || (!is_vouched_for && url->scheme() != "https"))
    return unusable(fmt::format(R"(its "{}" is no https:// address)", name));
  return http::fetch_order{address, provider_.ca_file, !is_vouched_for};
}

void key_source::read_metadata() {
  const auto& issuer = provider_.issuer;
  const auto url =
      issuer.substr(0, issuer.find_last_not_of('/') + 1) + "/.well-known/openid-configuration";
  http::fetch_object(*connections_, {url, provider_.ca_file, false},
                     [self = shared_from_this()](const outcome<json::value>& metadata) {
                       if (metadata)
                         self->read_keys(*metadata);
                       else
                         self->finish(metadata.error());
                     });
}

void key_source::read_keys(const json::value& metadata) {
  if (const auto issuer = string_member(metadata, "issuer"); issuer != provider_.issuer)
    return finish(unusable(fmt::format(
        R"(it calls itself "{}", which --oidc-issuer must be exactly)", printable(issuer, 300))));
  metadata_ = metadata;
  const auto order = endpoint("jwks_uri");
  if (!order)
    return finish(order.error());
  http::fetch_object(*connections_, *order,
                     [self = shared_from_this()](const outcome<json::value>& set) {
                       if (set)
                         self->on_keys_(read_key_set(*set));
                       self->finish(set ? std::nullopt : std::optional{set.error()});
                     });
}

void key_source::finish(std::optional<failure> problem) {
  if (problem && problem != problem_)
    spdlog::warn("the OpenID provider's keys cannot be read: {}", printable(problem->message));
  problem_ = std::move(problem);
  earliest_ = steady_clock::now() + limits::key_refresh_pause;
  for (const auto& done : std::exchange(waiting_, {}))
    done();
}

} // namespace fleetgate
