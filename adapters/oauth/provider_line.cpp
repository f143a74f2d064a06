#include "adapters/oauth/provider_line.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/http/url.hpp"
#include "messages/text.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace fleetgate::oauth {
namespace {

namespace urls = boost::urls;

bool is_same_host(const urls::url_view& one, const urls::url_view& other) {
  return equals_ignoring_case(one.host(), other.host()) ||
         (http::is_loopback(one) && http::is_loopback(other));
}

} // namespace

failure unusable(std::string_view cause) {
  return {failure_code::child_unavailable, fmt::format("cannot be logged in to, as {}", cause)};
}

outcome<http::fetch_order> way_to(const remote_launch& entry, const std::string& address) {
  const auto url = urls::parse_uri(address);
  if (!url || url->encoded_host().empty() || url->has_fragment() || url->has_userinfo())
    return unusable("its metadata lacks an address, or has one that is malformed");
  bool is_named = false;
  bool may_be_plain = false;
  for (const auto* const written : {&entry.url.reveal(), &entry.oauth.issuer}) {
    if (const auto known = urls::parse_uri(*written); known && is_same_host(*known, *url)) {
      is_named = true;
      // A name can come to mean another machine, so on other ports only TLS shows that it has not.
      may_be_plain |= known->scheme_id() == urls::scheme::http &&
                      (http::is_loopback(*url) || http::origin_of(*known) == http::origin_of(*url));
    }
  }
  if (url->scheme_id() != urls::scheme::https &&
      (url->scheme_id() != urls::scheme::http || !may_be_plain))
    return unusable(fmt::format("its metadata leads to {} without https",
                                printable(url->encoded_host_and_port(), 100)));
  return http::fetch_order{address, is_named ? entry.ca_file : "", entry.public_only || !is_named};
}

void provider_line::request(const std::string& address, handler done,
                            http::fetch_order post) const {
  const auto way = way_to(entry(), address);
  if (!way)
    return done(way.error());
  const auto* const hint = way->public_only && !entry().public_only
                               ? R"(; a provider in a private network must be its "oauth.issuer")"
                               : "";
  post.url = way->url;
  post.ca_file = way->ca_file;
  post.public_only = way->public_only;
  http::fetch(
      *connections_, std::move(post),
      [hint, done = std::move(done)](outcome<http::fetched> answer) {
        if (answer)
          return done(std::move(answer));
        done(failure{failure_code::child_unavailable,
                     "needs a login, but the node could not ask " + answer.error().message + hint,
                     true});
      });
}

void provider_line::knock(handler done) const {
  const http::fetch_order get{.url = entry().url.reveal(),
                              .ca_file = entry().ca_file,
                              .public_only = entry().public_only,
                              .wants_head_alone = true};
  auto post = get;
  post.content_type = http::json_type;
  post.body = secret{R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})"};
  http::fetch(
      *connections_, std::move(post),
      [connections = connections_, get, done = std::move(done)](outcome<http::fetched> answer) {
        // The HTTP+SSE transport takes no POST there.
        if (answer && (answer->status == 404 || answer->status == 405))
          http::fetch(*connections, get, done);
        else
          done(std::move(answer));
      });
}

} // namespace fleetgate::oauth
