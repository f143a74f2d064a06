#include "adapters/io/backlog.hpp"
#include "adapters/io/byte_budget.hpp"

#include <doctest/doctest.h>

#include <array>

namespace fleetgate::testing {
namespace {

struct lagging_peer final : backlog_account {
  explicit lagging_peer(bool may_be_cut) : backlog_account(may_be_cut) {}

  void leave_unread(std::size_t bytes) {
    count_backlog(bytes);
    enforce_backlog_limits();
  }
  using backlog_account::note_reading;

  void cut_off() override {
    was_cut = true;
    count_backlog(0);
  }

  bool was_cut = false;
};

TEST_CASE("one sender cannot take all the room for arriving messages") {
  constexpr auto large = 16 * limits::mebibyte;
  byte_budget budget{4 * large};
  std::array<byte_budget::share, 5> shares;
  CHECK(shares[0].resize(budget, "bob", large));
  CHECK(shares[1].resize(budget, "bob", large));
  CHECK_FALSE(shares[2].resize(budget, "bob", large));
  CHECK(shares[2].resize(budget, "alice", large));
  CHECK(shares[3].resize(budget, "alice", large));
  CHECK_FALSE(shares[4].resize(budget, "carol", large));
  shares[0].release();
  CHECK(shares[4].resize(budget, "bob", large));
}

TEST_CASE("when all leave too much unread, the longest silent client goes, and no server") {
  constexpr auto third = limits::node_backlog_bytes / 3;
  lagging_peer server{false};
  lagging_peer reader{true};
  lagging_peer silent{true};
  lagging_peer newest{true};
  server.leave_unread(limits::mebibyte);
  reader.leave_unread(third);
  silent.leave_unread(third);
  reader.note_reading();
  newest.leave_unread(third);
  CHECK(silent.was_cut);
  CHECK_FALSE(server.was_cut);
  CHECK_FALSE(reader.was_cut);
  CHECK_FALSE(newest.was_cut);
}

} // namespace
} // namespace fleetgate::testing
