#include "adapters/cluster/lineage.hpp"
#include "adapters/cluster/tunnel.hpp"
#include "adapters/store/record_pack.hpp"
#include "messages/encoding.hpp"

#include <doctest/doctest.h>

#include <random>

namespace fleetgate::testing {
namespace {

/// Changes with any member of any frame.
template <class Value>
void describe_layout(std::string& layout) {
  using namespace cluster::frames;
  if constexpr (list<Value> || maybe<Value>) {
    describe_layout<typename Value::value_type>(layout);
  } else if constexpr (boost::describe::has_describe_members<Value>::value) {
    layout += "(";
    boost::mp11::mp_for_each<members<Value>>([&](auto member) {
      layout += member.name;
      describe_layout<std::remove_cvref_t<decltype(std::declval<Value>().*member.pointer)>>(layout);
      layout += " ";
    });
    layout += ")";
  } else if constexpr (boost::describe::has_describe_enumerators<Value>::value) {
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<Value>>(
        [&](auto enumerator) { layout.append("|").append(enumerator.name); });
  }
}

TEST_CASE("the frames between nodes change only together with their path") {
  std::string layout{cluster::tunnel_path};
  using all = boost::mp11::mp_append<cluster::to_child, cluster::from_child,
                                     std::variant<cluster::child_wanted>>;
  boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, all>>(
      [&]<class Frame>(std::type_identity<Frame>) { describe_layout<Frame>(layout); });
  CHECK(sha256(layout).substr(0, 16) == "e6f38c3a00b4f3a5");
}

TEST_CASE("a call crosses between nodes unchanged, and one that is cut short is refused") {
  const std::string text =
      R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"n":1.50,"s":"\ud83d"}}})";
  splice written;
  cluster::frames::write(written, start_call{.exchange = 7,
                                             .request = *rpc_message::parse(text),
                                             .level = log_level::debug,
                                             .headers = {{"Region", "north"}},
                                             .principal = "alice"});
  const auto frame = written.str();
  const auto call = cluster::frames::reader{frame, {}, {}}.read<start_call>();
  CHECK(call.exchange == 7);
  CHECK(call.request->text() == text);
  CHECK(call.level == log_level::debug);
  CHECK(call.headers.at(0).value == "north");
  CHECK(call.principal == "alice");
  for (std::size_t size = 0; size < frame.size(); ++size) {
    const auto start = frame.substr(0, size);
    CHECK_THROWS(cluster::frames::reader(start, {}, {}).read<start_call>());
  }
}

TEST_CASE("a pack gives back any records, and never others if it is damaged") {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must come again.
  std::mt19937 random{1};
  const auto any_text = [&] {
    constexpr std::string_view awkward{"\n-09a\0\xff", 7};
    std::string text(random() % 12, ' ');
    std::ranges::generate(text, [&] { return awkward[random() % awkward.size()]; });
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    record_batch batch;
    for (auto left = random() % 8; left > 0; --left)
      batch[any_text()] = random() % 4 == 0 ? std::nullopt : std::optional{any_text()};
    auto packed = pack_records(batch);
    CHECK(unpack_records(packed) == batch);
    CHECK_FALSE(unpack_records(packed.substr(0, random() % packed.size())));
    ++packed[random() % packed.size()];
    CHECK(unpack_records(packed).value_or(batch) == batch);
  }
}

TEST_CASE("a history continues another only if it has that one's last commit") {
  const auto after = [](cluster::lineage history, std::string_view writers) {
    for (const char writer : writers)
      history = cluster::lineage::decode(history.followed_by({writer}).encode());
    return history;
  };
  const auto common = after({"a"}, "aba");
  const auto own = after(common, "b");
  CHECK(own.continues(own));
  CHECK(after(own, "cab").continues(own));
  CHECK_FALSE(common.continues(own));
  CHECK_FALSE(after(common, "caca").continues(own));
  CHECK_FALSE(after(common, "ccc").continues(after(common, "d")));
  CHECK_FALSE(after({"c"}, "cbbbb").continues(own));

  auto crowded = own;
  for (std::size_t number = 0; number < limits::etcd_writers; ++number)
    crowded = crowded.followed_by(std::to_string(number));
  CHECK(crowded.writers.size() == limits::etcd_writers);
  CHECK(crowded.continues(own));
}

} // namespace
} // namespace fleetgate::testing
