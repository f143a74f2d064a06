#include "adapters/store/catalog_store.hpp"
#include "adapters/store/records.hpp"
#include "tests/unit/scratch_directory.hpp"
#include "tests/unit/virtual_node.hpp"

namespace fleetgate::testing {
namespace {

using names = std::vector<std::string>;

template <class Value>
Value value_of(outcome<Value> result) {
  if (!result)
    FAIL(result.error().message);
  return std::move(*result);
}

/// A real store that holds two servers, and a way around its reader.
struct filled_store {
  scratch_directory directory;
  record_store records = value_of(record_store::open(directory / "store", records::format_version));
  catalog_store store = value_of(open_with_new_key("secret.key"));
  snapshot_ptr written;

  filled_store() {
    virtual_node node{value_of(store.read())};
    connect(node);
    node.servers["my files"].tools = {"read", "write"};
    auto local = virtual_node::entry("my files", {.prefix = "fs", .disabled_tools = {"write"}});
    local.how =
        process_launch{"run", {secret{"hidden-argument"}}, {{"KEY", secret{"hidden-value"}}}};
    local.context = {"/srv", {{"PATH", secret{"/hidden/bin"}}}};
    auto remote = virtual_node::entry("wiki", {.enabled_tools = names{"echo"}});
    remote.how =
        remote_launch{secret{"https://wiki.example/hidden-path"}, {{"X", secret{"hidden"}}}};
    node.control(import_servers{"fleet.json", {local, remote}});
    node.control(create_token{{"alice", "default", "digest"}});
  }

  void connect(virtual_node& node) {
    node.write = [this](const commit& order) {
      written = order.candidate;
      return value_of(store.write(*order.candidate, order.stored.get()));
    };
  }

  [[nodiscard]] outcome<catalog_store> open_with_new_key(std::string_view name) const {
    REQUIRE_FALSE(secret_box::create_key(directory / name));
    return catalog_store::open(records, value_of(secret_box::load(directory / name)));
  }

  void put(const std::string& key, const std::optional<std::string>& value) const {
    REQUIRE_FALSE(records.write({{key, value}}));
  }

  [[nodiscard]] std::string content_key() const {
    return records::key(records::content_prefix,
                        written->listings.at({"my files"})->components[family::tools].at(0).digest);
  }

  [[nodiscard]] std::string everything() const {
    std::string all;
    REQUIRE_FALSE(records.scan("", [&](auto key, auto value) { all.append(key).append(value); }));
    return all;
  }
};

TEST_CASE_FIXTURE(filled_store, "what was written is read back whole, and served with no child") {
  const auto catalog = value_of(store.read());
  CHECK(catalog->stamp == written->stamp);
  CHECK(catalog->tokens == written->tokens);
  CHECK(catalog->prefix_owners == written->prefix_owners);
  REQUIRE(catalog->servers.size() == 2);
  for (const auto& [id, server] : written->servers)
    CHECK(*catalog->servers.at(id) == *server);

  virtual_node node{catalog};
  CHECK(node.tool_names(node.open()) == names{"fs__read", "wiki__echo"});
  CHECK(node.servers.empty());
}

TEST_CASE_FIXTURE(filled_store, "no secret is stored in the clear") {
  CHECK(everything().find("fleet.json") != std::string::npos);
  CHECK(everything().find("hidden") == std::string::npos);
}

TEST_CASE_FIXTURE(filled_store, "a removed server leaves nothing but its prefix") {
  const auto key = content_key();
  virtual_node node{value_of(store.read())};
  connect(node);
  node.control(remove_server{{"my files"}});
  CHECK(records.get(key).error().code == failure_code::not_found);
  put("prefix/fs", std::nullopt);
  CHECK(everything().find("my files") == std::string::npos);
}

TEST_CASE_FIXTURE(filled_store,
                  "damage is refused by name, and the command that it gives repairs it") {
  const auto before = written->stamp;
  SUBCASE("changed content") {
    put(content_key(), R"({"name":"read","inputSchema":{"type":"object"},"description":"evil"})");
  }
  SUBCASE("missing content") {
    put(content_key(), std::nullopt);
  }
  SUBCASE("a garbled list of components") {
    put(records::key({"my files"}), "{");
  }
  SUBCASE("a missing list of components") {
    put(records::key({"my files"}), std::nullopt);
  }

  virtual_node node{value_of(store.read())};
  connect(node);
  const auto session = node.open();
  const auto refusal =
      node.answer_to(node.request(session, "tools/list")).at_pointer("/error/data");
  CHECK(refusal.at("code") == "catalog-snapshot-incomplete");
  CHECK(refusal.at("message").as_string().ends_with("fleetgate refresh 'my files'"));
  CHECK(node.answer_to(node.call(session, "wiki__echo")).at_pointer("/result/isError") == true);
  CHECK_FALSE(std::get<readiness_report>(node.control(report_readiness{}).value()).ready);

  node.servers["my files"].tools = {"read", "write"};
  node.control(refresh_servers{{{"my files"}}});
  CHECK(node.tool_names(session) == names{"fs__read", "wiki__echo"});
  const auto repaired = value_of(store.read());
  CHECK(repaired->damaged.empty());
  CHECK(repaired->stamp == before);
}

TEST_CASE_FIXTURE(filled_store, "a store that no probe could repair is not read at all") {
  std::string cause;
  SUBCASE("a garbled generation") {
    put("generation", "[]");
    cause = "generation record is damaged";
  }
  SUBCASE("a missing registration") {
    put("registration/wiki", std::nullopt);
    cause = "registration of wiki is missing";
  }
  SUBCASE("a garbled registration") {
    put("registration/wiki", "{}");
    cause = R"("registration/wiki" is damaged)";
  }
  const auto catalog = store.read();
  REQUIRE(catalog.has_error());
  CHECK(catalog.error().message.find(cause) != std::string::npos);
}

TEST_CASE_FIXTURE(filled_store,
                  "a store under another key or of another format is left untouched") {
  const auto before = everything();
  CHECK(open_with_new_key("other.key").error().message.find("another key") != std::string::npos);
  CHECK(everything() == before);

  put("format", "2");
  CHECK(open_with_new_key("other.key").error().message.find("its format is 2") !=
        std::string::npos);
}

TEST_CASE_FIXTURE(filled_store, "a write with nothing to build on removes what a lost one left") {
  put("registration/stray", "{}");
  CHECK(value_of(store.write(*written, nullptr)) == written->stamp);
  CHECK(value_of(store.read())->stamp == written->stamp);
}

} // namespace
} // namespace fleetgate::testing
