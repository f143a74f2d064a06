#include "adapters/store/credential_store.hpp"

#include "adapters/store/records.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <spdlog/spdlog.h>

namespace fleetgate {
namespace {

namespace json = boost::json;

json::object encode(const oauth_grant& grant) {
  return {{"issuer", grant.client.issuer},
          {"token_endpoint", grant.client.token_endpoint},
          {"revocation_endpoint", grant.client.revocation_endpoint},
          {"client_id", grant.client.id},
          {"client_secret", grant.client.password.reveal()},
          {"auth_method", grant.client.auth_method},
          {"resource", grant.resource},
          {"scopes", json::value_from(grant.scopes)},
          {"access_token", grant.access_token.reveal()},
          {"refresh_token", grant.refresh_token.reveal()},
          {"renew_at_ms", grant.renew_at.time_since_epoch().count()},
          {"expires_ms", grant.expires.time_since_epoch().count()}};
}

oauth_grant decode_grant(const json::value& record) {
  const auto text = [&](std::string_view name) { return std::string{record.at(name).as_string()}; };
  const auto time = [&](std::string_view name) {
    return wall_time{milliseconds{record.at(name).as_int64()}};
  };
  return {{text("issuer"), text("token_endpoint"), text("revocation_endpoint"), text("client_id"),
           secret{text("client_secret")}, text("auth_method")},
          text("resource"),
          json::value_to<std::set<std::string>>(record.at("scopes")),
          secret{text("access_token")},
          secret{text("refresh_token")},
          time("renew_at_ms"),
          time("expires_ms")};
}

} // namespace

secret encode_credentials(const credentials& held) {
  json::object record{{"binding", held.binding},
                      {"issuer", held.issuer},
                      {"nonce", held.nonce},
                      {"grant", nullptr}};
  if (held.grant)
    record["grant"] = encode(*held.grant);
  auto& secrets = record["secrets"].emplace_object();
  for (const auto& [name, value] : held.secrets)
    secrets[name] = value.reveal();
  return secret{json::serialize(record)};
}

credentials decode_credentials(const secret& opened) {
  const auto record = parse_own_json(opened.reveal());
  credentials held{.binding = string_member(record, "binding"),
                   .issuer = string_member(record, "issuer"),
                   .nonce = string_member(record, "nonce")};
  if (const auto& grant = record.at("grant"); !grant.is_null())
    held.grant = decode_grant(grant);
  for (const auto& [name, value] : record.at("secrets").as_object())
    held.secrets.emplace(name, std::string{value.as_string()});
  return held;
}

/// A principal has no space, so the first one ends it.
std::string credentials_key(const listing_key& login) {
  return fmt::format("{}{} {}", records::credentials_prefix, login.scope, login.server);
}

listing_key login_of(std::string_view key) {
  const auto name = key.substr(records::credentials_prefix.size());
  const auto space = name.find(' ');
  return {std::string{name.substr(space + 1)}, std::string{name.substr(0, space)}};
}

std::optional<std::string> seal_credentials(const credentials& held, std::string_view key,
                                            const secret_box& box) {
  return held.empty() ? std::nullopt : std::optional{box.seal(encode_credentials(held), key)};
}

credentials open_credentials(std::string_view sealed, std::string_view key, const secret_box& box) {
  if (const auto opened = box.open(sealed, key))
    return decode_credentials(*opened);
  spdlog::warn("the record \"{}\" is damaged, so its user must log in again", printable(key));
  return {};
}

outcome<credential_table> credential_store::read() const {
  credential_table table;
  const auto problem = records_.scan(records::credentials_prefix, [&](auto key, auto sealed) {
    if (auto held = open_credentials(sealed, key, box_); !held.empty())
      table[login_of(key)] = std::move(held);
  });
  if (problem)
    return *problem;
  return table;
}

std::optional<failure> credential_store::write(const credential_table& changes) const {
  record_batch batch;
  for (const auto& [login, held] : changes) {
    const auto key = credentials_key(login);
    batch[key] = seal_credentials(held, key, box_);
  }
  return records_.write(batch);
}

} // namespace fleetgate
