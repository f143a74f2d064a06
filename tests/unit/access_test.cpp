#include "adapters/config/profile_form.hpp"
#include "adapters/io/address_class.hpp"
#include "adapters/server/rate_limiter.hpp"
#include "messages/access.hpp"
#include "messages/text.hpp"
#include "tests/unit/virtual_node.hpp"

namespace fleetgate::testing {
namespace {

registration files() {
  return {.id = "files", .entry = {.name = "files"}, .prefix = "fs"};
}

access access_under(profile rules) {
  rules.name = "p";
  return access::of({{"p", std::make_shared<const profile>(std::move(rules))}},
                    caller_named("alice", "p"));
}

component tool(const std::string& name, const char* definition = "{}") {
  return {.key = name, .public_name = "fs__" + name, .content = bytes{definition}};
}

TEST_CASE("a star stands for any text, and nothing else is special") {
  for (const auto& [glob, text] : {std::pair{"*", ""},
                                   {"a*", "a"},
                                   {"a*b*c", "abbc"},
                                   {"*a*a", "aa"},
                                   {"a**b", "ab"},
                                   {"a?[", "a?["}})
    CHECK_MESSAGE(glob_matches(glob, text), glob);
  for (const auto& [glob, text] :
       {std::pair{"a*a", "a"}, {"*b*a*", "ab"}, {"a?", "ab"}, {"a", "A"}})
    CHECK_FALSE_MESSAGE(glob_matches(glob, text), glob);
}

TEST_CASE("a deny rule wins, and a kind narrows a rule") {
  const auto rights = access_under({.allow = {"fs__*"}, .deny = {"tool:*_media"}});
  CHECK(rights.allows(files(), family::tools, tool("read")));
  CHECK_FALSE(rights.allows(files(), family::tools, tool("read_media")));
  CHECK(rights.allows(files(), family::prompts, tool("read_media")));
  CHECK(rights.allows_uri(files(), "file:///any"));
}

TEST_CASE("a glob for tools does not open a server whose name it fits") {
  const auto rights = access_under({.allow = {"*ile*"}});
  CHECK(rights.allows(files(), family::tools, tool("read_file")));
  CHECK_FALSE(rights.allows(files(), family::tools, tool("delete")));
  CHECK_FALSE(rights.allows_uri(files(), "file:///etc/passwd"));
  CHECK_FALSE(rights.shows(files(), nullptr));
}

TEST_CASE("a glob that happens to fit a prefix opens no resources") {
  CHECK_FALSE(access_under({.allow = {"*s*"}}).allows_uri(files(), "file:///etc/passwd"));
  CHECK_FALSE(access_under({.deny = {"f*"}}).allows_uri(files(), "file:///etc/passwd"));
}

TEST_CASE("no spelling of a URI's authority gets around a deny rule") {
  const auto rights = access_under({.deny = {"https://host/keys/*", "file:///etc/*"}});
  for (const auto* const uri :
       {"https://host:443/keys/a", "https://host:/keys/a", "file:etc/a", "https://a:b@host/keys/a",
        "https:host/keys/a", "https://host/x/..?a"})
    CHECK_FALSE_MESSAGE(rights.allows_uri(files(), uri), uri);
  CHECK(rights.allows_uri(files(), "https://host:8443/keys/a"));
}

TEST_CASE("a server that awaits a login is shown to those who might use it") {
  const listing locked{.traits = {.awaits_login = true}};
  for (const auto* const rule : {"fs__read", "tool:fs__read*", "*_read", "files"})
    CHECK_MESSAGE(access_under({.allow = {rule}}).shows(files(), &locked), rule);
  for (const auto* const rule : {"git__*", "server:f", "fs", "file:///*"})
    CHECK_FALSE_MESSAGE(access_under({.allow = {rule}}).shows(files(), &locked), rule);
  CHECK_FALSE(access_under({.deny = {"files"}}).shows(files(), &locked));
}

TEST_CASE("a name that ends in a hash is denied by its own name") {
  const component hashed{.key = "delete all", .public_name = "fs__delete_all_01234567"};
  CHECK_FALSE(access_under({.deny = {"fs__delete all"}}).allows(files(), family::tools, hashed));
}

TEST_CASE("read_only allows only tools that declare it") {
  const auto rights = access_under({.read_only = true});
  CHECK(
      rights.allows(files(), family::tools, tool("a", R"({"annotations":{"readOnlyHint":true}})")));
  CHECK_FALSE(rights.allows(files(), family::tools,
                            tool("b", R"({"annotations":{"readOnlyHint":"true"}})")));
  CHECK_FALSE(rights.allows(files(), family::tools, tool("c")));
}

TEST_CASE("no spelling of a URI gets around a rule") {
  const auto denying = access_under({.deny = {"file:///etc/*", "resource:db://payroll"}});
  for (const auto* const uri :
       {"file:///etc/shadow", "FILE:///ETC/shadow", "file:///%65tc%2Fshadow", "file:////etc/shadow",
        "file:///./etc/shadow", "file:///srv/../etc/shadow", "file:///srv/%2e%2e/etc/shadow",
        "file://localhost/etc/shadow", "file:///e\ttc/shadow", "file:/etc/shadow",
        "db://payroll?page=2"})
    CHECK_FALSE_MESSAGE(denying.allows_uri(files(), uri), uri);
  CHECK(denying.allows_uri(files(), "file:///srv/etc/notes"));

  const auto allowing = access_under({.allow = {"file:///srv/*"}});
  CHECK(allowing.allows_uri(files(), "file:///srv/a..b"));
  CHECK_FALSE(allowing.allows_uri(files(), "file:///srv/%2E%2E\\etc/shadow"));
  CHECK(allowing.allows(files(), family::templates, {.key = "file:///{path}"}));
}

TEST_CASE("a caller whose profile has gone may do nothing") {
  const auto rights = access::of({}, caller_named("alice", "gone"));
  CHECK_FALSE(rights.is_granted());
  CHECK_FALSE(rights.allows(files(), family::tools, tool("read")));
}

TEST_CASE("a fault in a profile is named") {
  const auto fault_in = [](std::string_view keys) {
    const auto read = read_profiles(boost::json::parse(fmt::format(R"({{"p":{{{}}}}})", keys)));
    return read ? "" : read.error().message;
  };
  CHECK(fault_in(R"("allow": [], "role": "operator")").empty());
  CHECK(fault_in(R"("denny": [])") == R"(the profile "p": "denny" is not a key of a profile)");
  CHECK(fault_in(R"("deny": "fs__*")").ends_with("must be a list of strings"));
  CHECK(fault_in(R"("deny": ["tools:fs__*"])").find("what stands before") != std::string::npos);
  CHECK(fault_in(R"("deny": ["tool: fs__*"])").ends_with("begins or ends with a space"));
  CHECK(fault_in(R"("role": "root")").find(R"("role" must be)") != std::string::npos);
}

TEST_CASE("the supervisor checks a caller's role for itself") {
  virtual_node node;
  node.control(import_servers{.source = "fleet.json",
                              .profiles = {{.name = "default", .role = control_role::operates}}});
  const auto is_denied = [&](control_command command) {
    const auto report = node.control(std::move(command), "alice").value();
    return std::holds_alternative<failure>(report) &&
           std::get<failure>(report).code == failure_code::authorization_denied;
  };
  CHECK_FALSE(is_denied(report_fleet{}));
  CHECK(is_denied(report_catalog{}));
  CHECK(is_denied(import_servers{.entries = {virtual_node::entry("command")}}));
  CHECK(
      is_denied(import_servers{.profiles = {{.name = "mine", .role = control_role::administers}}}));
  CHECK_FALSE(is_denied(import_servers{
      .entries = {{.name = "far", .how = remote_launch{secret{"https://example.org"}}}}}));
  CHECK(std::get<remote_launch>(node.servers["far"].last_start.server->entry.how).public_only);
  CHECK(std::ranges::count(node.audit->entries, audit_kind::denial, &audit_entry::kind) == 3);
}

TEST_CASE("only a server that may serve others than the owner is confined") {
  const auto is_confined = [](std::string_view principal, server_settings settings) {
    virtual_node node;
    node.add("a", std::move(settings));
    node.call(node.open(principal), "a__echo");
    return node.servers["a"].last_start.is_confined;
  };
  CHECK_FALSE(is_confined("owner", {}));
  CHECK(is_confined("alice", {}));
  CHECK(is_confined("owner", {.isolation = isolation_mode::shared}));
  CHECK_FALSE(is_confined("alice", {.unconfined = true}));

  virtual_node unable{nullptr, {.can_confine = false}};
  unable.add("a", {.isolation = isolation_mode::shared});
  CHECK(unable.answer_to(unable.call(unable.open(), "a__echo")).is_null());
  CHECK(failure_of(unable.answer_to(unable.call(unable.open("alice"), "a__echo")))
            .message.ends_with(R"("unconfined")"));
}

TEST_CASE("a principal may spend a minute's calls at once, and then earns them back evenly") {
  rate_limiter rates;
  const auto start = time_point{} + seconds{1000};
  CHECK(rates.take("alice", 60, 60, start) == milliseconds{});
  CHECK(rates.take("alice", 60, 1, start) == seconds{1});
  CHECK(rates.take("bob", 60, 1, start) == milliseconds{});
  CHECK(rates.take("alice", 60, 2, start + seconds{2}) == milliseconds{});
  CHECK(rates.take("alice", 60, 1, start + seconds{2}) == seconds{1});
}

TEST_CASE("only addresses of the open internet are public") {
  for (const auto* const address : {"1.1.1.1", "172.32.0.1", "100.128.0.1", "223.255.255.255",
                                    "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"})
    CHECK_MESSAGE(is_public_address(address), address);
  for (const auto* const address : {"0.0.0.0",
                                    "10.1.2.3",
                                    "100.64.0.1",
                                    "127.9.9.9",
                                    "169.254.0.1",
                                    "172.31.255.255",
                                    "192.168.1.1",
                                    "198.19.0.1",
                                    "224.0.0.1",
                                    "255.255.255.255",
                                    "::",
                                    "::1",
                                    "fe80::1",
                                    "fe80::1%eth0",
                                    "fd00::1",
                                    "ff02::1",
                                    "::ffff:127.0.0.1",
                                    "::127.0.0.1",
                                    "64:ff9b::a00:1",
                                    "2002:7f00:1::",
                                    "2001:0:1::",
                                    "2001:db8::1",
                                    "localhost",
                                    ""})
    CHECK_FALSE_MESSAGE(is_public_address(address), address);
}

TEST_CASE("a duration has a unit, or is seconds") {
  CHECK(to_duration("90") == seconds{90});
  CHECK(to_duration("30d") == seconds{30 * 86'400});
  for (const auto* const wrong : {"", "0", "-1h", "1.5h", "1w", "1hh", "h", "4000000000d"})
    CHECK_FALSE_MESSAGE(to_duration(wrong).has_value(), wrong);
}

} // namespace
} // namespace fleetgate::testing
