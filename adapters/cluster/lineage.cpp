#include "adapters/cluster/lineage.hpp"

#include "messages/limits.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>

#include <algorithm>

namespace fleetgate::cluster {
namespace {

using writer_table = decltype(lineage::writers);
constexpr auto last_commit = &writer_table::value_type::second;

} // namespace

lineage lineage::decode(std::string_view record) {
  const auto value = parse_own_json(record);
  return {string_member(value, "origin"), boost::json::value_to<writer_table>(value.at("writers"))};
}

std::string lineage::encode() const {
  return serialize(
      boost::json::object{{"origin", origin}, {"writers", boost::json::value_from(writers)}});
}

lineage lineage::followed_by(const std::string& writer) const {
  auto next = *this;
  next.writers[writer] =
      writers.empty() ? 1 : std::ranges::max_element(writers, {}, last_commit)->second + 1;
  if (next.writers.size() > limits::etcd_writers)
    next.writers.erase(std::ranges::min_element(next.writers, {}, last_commit));
  return next;
}

bool lineage::continues(const lineage& earlier) const {
  if (origin != earlier.origin)
    return false;
  const auto& [writer, commit] = *std::ranges::max_element(earlier.writers, {}, last_commit);
  if (const auto found = writers.find(writer); found != writers.end())
    return found->second >= commit;
  return writers.size() == limits::etcd_writers &&
         std::ranges::min_element(writers, {}, last_commit)->second > commit;
}

} // namespace fleetgate::cluster
