#include "adapters/oauth/discovery.hpp"

#include "adapters/http/url.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace fleetgate::oauth {
namespace {

namespace json = boost::json;
namespace urls = boost::urls;

std::string without_last_slash(std::string_view text) {
  return std::string{text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0))};
}

struct split_url {
  std::string origin;
  std::string path;

  explicit split_url(const urls::url_view& url)
    : origin(fmt::format("{}://{}", std::string_view{url.scheme()},
                         std::string_view{url.encoded_host_and_port()})),
      path(without_last_slash(url.encoded_path())) {}

  [[nodiscard]] std::string well_known(std::string_view name) const {
    return fmt::format("{}/.well-known/{}{}", origin, name, path);
  }
};

std::vector<std::string> strings_in(const json::value& object, std::string_view name) {
  std::vector<std::string> texts;
  if (const auto* const listed = object.as_object().if_contains(name);
      listed != nullptr && listed->is_array())
    for (const auto& element : listed->get_array())
      if (element.is_string())
        texts.emplace_back(element.get_string());
  return texts;
}

scope_set scopes_in(const json::value& metadata) {
  scope_set scopes;
  std::ranges::copy_if(strings_in(metadata, "scopes_supported"),
                       std::inserter(scopes, scopes.end()), is_scope);
  return scopes;
}

bool says_yes(const json::value& object, std::string_view name) {
  const auto* const member = object.as_object().if_contains(name);
  return member != nullptr && *member == true;
}

/// Both spellings lead to the same document, and many servers mix them up.
bool is_same_issuer(std::string_view one, std::string_view other) {
  return without_last_slash(one) == without_last_slash(other);
}

class search : public std::enable_shared_from_this<search> {
public:
  search(provider_line line, std::function<void(outcome<authority>)> done)
    : line_(std::move(line)), done_(std::move(done)),
      server_(urls::parse_uri(line_.entry().url.reveal()).value()) {}

  void begin(const challenge& asked) {
    constexpr std::string_view name = "oauth-protected-resource";
    if (!asked.metadata_url.empty())
      candidates_ = {asked.metadata_url};
    else
      candidates_ = {server_.well_known(name)};
    if (asked.metadata_url.empty() && !server_.path.empty())
      candidates_.push_back(fmt::format("{}/.well-known/{}", server_.origin, name));
    read_first(&search::on_resource);
  }

private:
  /// Gets null if no candidate has the document.
  using step = void (search::*)(const json::value&);

  void read_first(step next) {
    if (candidates_.empty() && server_error_ != 0)
      return done_(failure{
          failure_code::child_unavailable,
          fmt::format("needs a login, but its metadata was answered with HTTP {}", server_error_),
          true});
    if (candidates_.empty())
      return (this->*next)(nullptr);
    const auto address = std::move(candidates_.front());
    candidates_.pop_front();
    line_.request(address, [self = shared_from_this(), next](const outcome<http::fetched>& answer) {
      if (!answer)
        return self->done_(answer.error());
      if (answer->status == 200 && answer->body.is_object())
        return ((*self).*next)(answer->body);
      if (answer->status >= 500 || answer->status == 429)
        self->server_error_ = answer->status;
      self->read_first(next);
    });
  }

  void on_resource(const json::value& metadata) {
    const auto& wanted = line_.entry().oauth.issuer;
    has_metadata_ = !metadata.is_null();
    // Under 2025-03-26 a server has none, and is its own provider.
    if (!has_metadata_) {
      found_.resource = server_.origin + server_.path;
      return find_provider(wanted.empty() ? server_.origin : wanted);
    }
    found_.resource = string_member(metadata, "resource");
    found_.resource_scopes = scopes_in(metadata);
    if (!is_resource_of(found_.resource, line_.entry().url.reveal()))
      return done_(unusable(R"(its metadata is that of another "resource" than its "url")"));
    const auto issuers = strings_in(metadata, "authorization_servers");
    const auto chosen = std::ranges::find_if(issuers, [&](const std::string& issuer) {
      return wanted.empty() || is_same_issuer(issuer, wanted);
    });
    if (chosen == issuers.end())
      return done_(unusable(wanted.empty() ? "its metadata names no provider"
                                           : R"(its metadata does not name its "oauth.issuer")"));
    find_provider(*chosen);
  }

  void find_provider(const std::string& issuer) {
    if (const auto way = way_to(line_.entry(), issuer); !way)
      return done_(way.error());
    found_.issuer = issuer;
    server_error_ = 0;
    const split_url provider{urls::parse_uri(issuer).value()};
    candidates_ = {provider.well_known("oauth-authorization-server"),
                   provider.well_known("openid-configuration")};
    if (!provider.path.empty())
      candidates_.push_back(provider.origin + provider.path + "/.well-known/openid-configuration");
    read_first(&search::on_provider);
  }

  void on_provider(const json::value& metadata) {
    const auto name = printable(found_.issuer, 200);
    if (metadata.is_null())
      return done_(has_metadata_ ? unusable(fmt::format("its provider {} has no metadata", name))
                                 : failure{failure_code::not_found, "has no OAuth metadata"});
    if (!is_same_issuer(string_member(metadata, "issuer"), found_.issuer))
      return done_(unusable(fmt::format("the metadata of {} is that of another issuer", name)));
    found_.issuer = string_member(metadata, "issuer");
    found_.authorization_endpoint = string_member(metadata, "authorization_endpoint");
    found_.token_endpoint = string_member(metadata, "token_endpoint");
    found_.registration_endpoint = string_member(metadata, "registration_endpoint");
    found_.revocation_endpoint = string_member(metadata, "revocation_endpoint");
    const auto methods = strings_in(metadata, "token_endpoint_auth_methods_supported");
    found_.auth_methods = {methods.begin(), methods.end()};
    found_.scopes = scopes_in(metadata);
    found_.has_pkce =
        std::ranges::count(strings_in(metadata, "code_challenge_methods_supported"), "S256") > 0;
    found_.names_itself = says_yes(metadata, "authorization_response_iss_parameter_supported");
    found_.takes_client_documents = says_yes(metadata, "client_id_metadata_document_supported");
    done_(std::move(found_));
  }

  provider_line line_;
  std::function<void(outcome<authority>)> done_;
  split_url server_;
  std::deque<std::string> candidates_;
  /// A document that is down for the moment must not pass for one that does not exist.
  int server_error_ = 0;
  bool has_metadata_ = false;
  authority found_;
};

} // namespace

void discover(provider_line line, const challenge& asked,
              std::function<void(outcome<authority>)> done) {
  std::make_shared<search>(std::move(line), std::move(done))->begin(asked);
}

bool is_resource_of(const std::string& resource, const std::string& url) {
  const auto claimed = urls::parse_uri(resource);
  if (!claimed || claimed->has_fragment())
    return false;
  urls::url wide{*claimed};
  urls::url own{urls::parse_uri(url).value()};
  return http::origin_of(wide.normalize()) == http::origin_of(own.normalize()) &&
         (split_url{own}.path + "/").starts_with(split_url{wide}.path + "/");
}

} // namespace fleetgate::oauth
