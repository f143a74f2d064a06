#include "adapters/http/form.hpp"
#include "adapters/oauth/login_pages.hpp"
#include "adapters/oauth/remedy.hpp"
#include "adapters/oauth/token_client.hpp"
#include "messages/user_secrets.hpp"

#include <doctest/doctest.h>

#include <random>

namespace fleetgate::oauth {
namespace {

remote_launch entry_at(const char* url, const char* issuer = "") {
  return {.url = secret{url}, .ca_file = "/own.pem", .oauth = {.issuer = issuer}};
}

TEST_CASE("the bearer challenge is found among others, however it is written") {
  const challenge wanted{"https://a.example/m,x", {"read", "write"}, true};
  for (
      const auto* const header : {
          R"(Bearer resource_metadata="https://a.example/m,x", scope="read write", error="insufficient_scope")",
          R"(bearer ERROR=insufficient_scope,Scope = "write  read",resource_metadata="https://a.example/m,x")",
          R"(Basic realm="a, scope=\"no\"", Bearer error_description="say \"scope=no\"", scope="read write", )"
          R"(error="insufficient_scope", resource_metadata="https://a.example/m,x", DPoP scope="no")",
      })
    CHECK_MESSAGE(read_challenge(header) == wanted, header);
  CHECK(read_challenge(R"(Basic scope="no")") == challenge{});
}

TEST_CASE("no header makes the reader of challenges hang, or take what is no scope") {
  constexpr std::array pieces{"Bearer", " ", ",", "=", "\"", "\\", "scope", "\r\n", "\t", "a"};
  std::seed_seq seed{1};
  std::mt19937 random{seed};
  for (int round = 0; round < 5000; ++round) {
    std::string header = "Bearer scope=";
    for (auto length = random() % 12; length > 0; --length)
      header += pieces.at(random() % pieces.size());
    for (const auto& scope : read_challenge(header).scopes)
      REQUIRE_MESSAGE(scope.find_first_of("\r\n \"") == std::string::npos, header);
  }
}

TEST_CASE("only a host that the entry names may be private, or get its authorities") {
  const auto entry = entry_at("https://mcp.corp/x", "https://id.corp");
  for (const auto* const address : {"https://MCP.corp:8443/token", "https://id.corp/token"}) {
    CHECK_FALSE(way_to(entry, address)->public_only);
    CHECK(way_to(entry, address)->ca_file == "/own.pem");
  }
  for (const auto* const address :
       {"https://other.corp/", "https://127.0.0.1/", "https://[::1]/"}) {
    CHECK(way_to(entry, address)->public_only);
    CHECK(way_to(entry, address)->ca_file.empty());
  }
  auto leased = entry;
  leased.public_only = true;
  CHECK(way_to(leased, "https://id.corp/token")->public_only);
}

TEST_CASE("plain HTTP is for the entry's own origin, and from loopback to loopback") {
  CHECK(way_to(entry_at("http://mcp.corp:81/x"), "http://mcp.corp:81/token").has_value());
  CHECK(way_to(entry_at("http://localhost:81/x"), "http://127.0.0.1:82/token").has_value());
  CHECK_FALSE(way_to(entry_at("http://mcp.corp:81/x"), "http://mcp.corp:82/token").has_value());
  CHECK_FALSE(way_to(entry_at("http://mcp.corp:81/x"), "http://localhost:81/token").has_value());
  for (const auto* const address :
       {"http://mcp.corp/token", "javascript://mcp.corp/%0a", "https://a@mcp.corp/", "/token", ""})
    CHECK_FALSE_MESSAGE(way_to(entry_at("https://mcp.corp/x"), address).has_value(), address);
}

TEST_CASE("a resource is a server's if it is at its origin, and at or above its path") {
  const std::string url = "https://mcp.example/team/mcp?key=1";
  for (const auto* const own :
       {"https://mcp.example", "https://MCP.example:443/team/", "https://mcp.example/team/mcp"})
    CHECK_MESSAGE(is_resource_of(own, url), own);
  for (const auto* const other :
       {"https://mcp.example/te", "https://mcp.example/team/mcp/x", "http://mcp.example",
        "https://mcp.example:8443", "https://mcp.example.org", "https://mcp.example/#a", ""})
    CHECK_FALSE_MESSAGE(is_resource_of(other, url), other);
}

TEST_CASE("scopes are the entry's, the challenge's or the resource's, and grow in a step-up") {
  authority provider{.resource_scopes = {"basic"}, .issuer = "a"};
  const challenge first{.scopes = {"read"}};
  const challenge more{.scopes = {"write"}, .lacks_scope = true};
  const oauth_grant earlier{.client = {.issuer = "a"}, .scopes = {"read"}};
  CHECK(scopes_to_ask({}, provider, {}, {}) == scope_set{"basic"});
  CHECK(scopes_to_ask({}, provider, first, {}) == scope_set{"read"});
  CHECK(scopes_to_ask({.scopes = {"own"}}, provider, first, {}) == scope_set{"own"});
  CHECK(scopes_to_ask({}, provider, more, earlier) == scope_set{"read", "write"});
  provider = {.issuer = "b", .scopes = {"offline_access"}};
  CHECK(scopes_to_ask({}, provider, more, earlier) == scope_set{"offline_access", "write"});
  CHECK(scopes_to_ask({}, provider, {}, {}).empty());
}

TEST_CASE("a refusal is mended by the least that can help, and never in a loop") {
  const auto server_with = [](oauth_settings oauth) {
    return std::make_shared<const registration>(
        registration{.entry = {.how = remote_launch{.oauth = std::move(oauth)}}});
  };
  const challenge more{.scopes = {"write"}, .lacks_scope = true};
  account user{.server = server_with({})};
  CHECK(remedy_for({401}, user) == remedy::ask_user);

  user.held.grant = {.scopes = {"read"}};
  const auto token = user.bearer = std::make_shared<const secret>("token");
  CHECK(remedy_for({401}, user) == remedy::resend);
  CHECK(remedy_for({401, {}, token}, user) == remedy::renew);
  CHECK(remedy_for({401, {}, token, true}, user) == remedy::stop_renewing);
  CHECK(remedy_for({403, {}, token}, user) == remedy::none);
  CHECK(remedy_for({403, more, token}, user) == remedy::ask_user);
  CHECK(remedy_for({403, {.scopes = {"read"}, .lacks_scope = true}, token}, user) ==
        remedy::none_left);

  user.server = server_with({.is_machine = true});
  CHECK(remedy_for({403, more, token}, user) == remedy::renew);
  CHECK(remedy_for({403, more, token, true}, user) == remedy::stop_renewing);
}

TEST_CASE("the code challenge is that of RFC 7636's example") {
  const auto url =
      authorization_url({.authorization_endpoint = "https://id.example/a?tenant=1"}, {}, "", "",
                        secret{"dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"});
  auto fields = http::read_form(url.substr(url.find('?') + 1));
  CHECK(fields["code_challenge"] == "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
  CHECK(fields["tenant"] == "1");
}

TEST_CASE("a form's fields come back as they were") {
  const http::form fields{{"a b", "1+1=2&%"}, {"é", "\n"}};
  CHECK(http::read_form(http::write_form(fields)) == fields);
  CHECK(http::read_form("a=x|y+z&a=2&b=%zz&c") == http::form{{"a", "x|y z"}});
}

TEST_CASE("names stay text on a page") {
  const auto shown = question_page("<b>", "\"'&", {"K"}, "</p>");
  CHECK(shown.body.find("<b>") == std::string::npos);
  CHECK(shown.body.find("<strong>&#34;&#39;&#38;</strong>") != std::string::npos);
  CHECK(shown.body.find("<strong>&#60;/p&#62;</strong>") != std::string::npos);
}

TEST_CASE("a user's secret fills its places, and is not searched for more") {
  const launch how = remote_launch{.headers = {{"Key", secret{"${user:A}:${user:B}:${user:A}"}}}};
  CHECK(user_secrets::names_in(how) == std::set<std::string>{"A", "B"});
  const auto filled = user_secrets::fill(how, {{"A", secret{"${user:B}"}}, {"B", secret{"b"}}});
  CHECK(std::get<remote_launch>(filled).headers.at("Key").reveal() == "${user:B}:b:${user:B}");
}

} // namespace
} // namespace fleetgate::oauth
