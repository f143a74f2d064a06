#include "adapters/audit/audit_store.hpp"
#include "tests/unit/scratch_directory.hpp"

#include <boost/json.hpp>
#include <doctest/doctest.h>

namespace fleetgate::testing {
namespace {

using std::chrono::days;
using ids = std::vector<std::int64_t>;

struct audit_fixture {
  explicit audit_fixture(audit_retention keep = {days{90}, limits::mebibyte}) : keep(keep) {
    reopen();
  }

  void reopen() {
    store.reset();
    store.emplace(*audit_store::open(scratch / "audit", keep));
  }

  /// One batch, with a call of each of these principals.
  void append(const std::vector<std::string>& principals, days age = {}, bool is_last = false) {
    audit_batch entries;
    for (const auto& principal : principals)
      entries.add({.principal = principal, .target = "a__" + principal}, wall_now() - age);
    REQUIRE_FALSE(store.value().append(entries, 0, is_last).has_value());
  }

  [[nodiscard]] ids found(audit_query query) const {
    query.limit = query.limit == 0 ? limits::audit_page : query.limit;
    ids all;
    for (const auto report = *store.value().search(query); const auto& record : report.records)
      all.push_back(boost::json::parse(record).at("id").as_int64());
    return all;
  }

  scratch_directory scratch;
  audit_retention keep;
  std::optional<audit_store> store;
};

TEST_CASE("records are found across batches: the newest, or the oldest after an id") {
  audit_fixture log;
  log.append({"alice", "bob", "alice"});
  log.append({"bob"});
  log.append({"alice", "alice"});
  CHECK(log.found({.limit = 4}) == ids{3, 4, 5, 6});
  CHECK(log.found({.principal = "alice", .limit = 3}) == ids{3, 5, 6});
  CHECK(log.found({.target = "*bob"}) == ids{2, 4});
  CHECK(log.found({.after = 1, .limit = 3}) == ids{2, 3, 4});
  CHECK(log.store.value().search({.after = 1, .limit = 3})->next == 4);
  CHECK(log.found({.after = 6}).empty());
}

TEST_CASE("calls that share a form keep their own times and durations") {
  audit_fixture log;
  const auto noon = std::chrono::floor<days>(wall_now()) - std::chrono::hours{12};
  audit_batch entries;
  entries.add({.principal = "alice", .microseconds = 7}, noon + milliseconds{5});
  entries.add({.principal = "alice", .microseconds = 9}, noon + milliseconds{1250});
  entries.add_first({.kind = audit_kind::loss, .detail = "two"});
  REQUIRE_FALSE(log.store.value().append(entries, 0, false).has_value());
  std::vector<std::string> seen;
  for (const auto report = *log.store.value().search({.limit = 9});
       const auto& text : report.records) {
    auto record = boost::json::parse(text).as_object();
    seen.push_back(
        std::string{record["time"].as_string().subview(11)} + " " +
        boost::json::serialize(record[record.contains("detail") ? "detail" : "duration_us"]));
  }
  CHECK(seen ==
        std::vector<std::string>{R"(12:00:00.005Z "two")", "12:00:00.005Z 7", "12:00:01.250Z 9"});
  CHECK(log.found({.since = (noon + seconds{1}).time_since_epoch() / milliseconds{1}}) == ids{3});
}

TEST_CASE("a caller's text cannot pass for another member or record") {
  audit_fixture log;
  log.append({R"(x","principal":"alice)", "y\n{\"id\":9}\xff"});
  CHECK(log.found({}) == ids{1, 2});
  CHECK(log.found({.principal = "alice"}).empty());
}

TEST_CASE("the oldest records go by age and by size") {
  audit_fixture log{{days{30}, 400}};
  log.append({"old"}, days{31});
  log.append({"a"});
  CHECK(log.found({}) == ids{2});
  for (int count = 0; count < 10; ++count)
    log.append({"a"});
  CHECK(log.found({}) == ids{10, 11, 12});
}

TEST_CASE("a log knows whether its last node stopped in good order, and goes on counting") {
  audit_fixture log;
  log.append({"a"});
  log.reopen();
  CHECK(log.store.value().was_cut_off());
  log.append({"b"}, {}, true);
  log.reopen();
  CHECK_FALSE(log.store.value().was_cut_off());
  CHECK(log.found({}) == ids{1, 2});
}

} // namespace
} // namespace fleetgate::testing
