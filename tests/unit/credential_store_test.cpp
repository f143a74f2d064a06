#include "adapters/store/catalog_store.hpp"
#include "adapters/store/records.hpp"
#include "tests/unit/scratch_directory.hpp"

#include <doctest/doctest.h>

namespace fleetgate::testing {
namespace {

template <class Value>
Value must(outcome<Value> result) {
  REQUIRE(result.has_value());
  return std::move(*result);
}

struct credential_fixture {
  scratch_directory scratch;
  record_store records =
      must(record_store::open(scratch / "store", fleetgate::records::format_version));
  catalog_store catalog = must(catalog_store::open(records, make_box()));
  credential_store store = catalog.credentials();

  const listing_key alice{"a server", "alice"};
  const credentials hers{"binding",
                         oauth_grant{.client = {.id = "client", .password = secret{"password"}},
                                     .scopes = {"read"},
                                     .access_token = secret{"access"},
                                     .refresh_token = secret{"refresh"}},
                         {{"KEY", secret{"value"}}}};

  [[nodiscard]] secret_box make_box() const {
    REQUIRE_FALSE(secret_box::create_key(scratch / "key"));
    return must(secret_box::load(scratch / "key"));
  }
};

TEST_CASE_FIXTURE(credential_fixture, "credentials outlast a rewriting of the whole catalog") {
  REQUIRE_FALSE(store.write({{alice, hers}}));
  REQUIRE(catalog.write(snapshot{stamp_of({}, 1)}, nullptr).has_value());
  const auto read = must(store.read()).at(alice);
  const auto grant = read.grant.value();
  CHECK(grant.refresh_token.reveal() == "refresh");
  CHECK(grant.client.password.reveal() == "password");
  CHECK(grant.expires == wall_time::max());
  CHECK(read.secrets == hers.secrets);
  REQUIRE_FALSE(store.write({{alice, {}}}));
  CHECK(must(store.read()).empty());
}

TEST_CASE_FIXTURE(credential_fixture, "one user's record does not open as another's") {
  REQUIRE_FALSE(store.write({{alice, hers}}));
  REQUIRE_FALSE(records.write(
      {{"credentials/mallory a server", must(records.get("credentials/alice a server"))}}));
  const auto read = must(store.read());
  CHECK(read.size() == 1);
  CHECK(read.contains(alice));
}

} // namespace
} // namespace fleetgate::testing
