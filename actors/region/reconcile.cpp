#include "actors/region/reconcile.hpp"

#include "messages/claim_key.hpp"
#include "messages/limits.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace fleetgate {
namespace {

/// Each sighting takes away a fifth of the doubt.
void carry_over(const grounds& before, grounds& next) {
  constexpr double most_percent = 95;
  if (next.source == graph_source::observed)
    next.confidence =
        std::min(std::round(100 - (80 * (1 - before.confidence))), most_percent) / 100;
}

/// A stopped container lists no ports, just when it matters most what it stands for.
void carry_over(const node_claim& before, node_claim& next) {
  carry_over(before.basis, next.basis);
  if (next.basis.source == graph_source::docker && next.health == health_state::down)
    next.addresses = before.addresses;
}

void carry_over(const edge_claim& before, edge_claim& next) {
  carry_over(before.basis, next.basis);
  next.since = before.since;
}

/// Gives those of `before` that `next` lacks.
template <class Claim>
std::vector<const Claim*> carry_over(const std::vector<Claim>& before, std::vector<Claim>& next) {
  struct match {
    const Claim* claim;
    bool is_repeated = false;
  };
  std::unordered_map<claim_key, match, boost::hash<claim_key>> earlier(before.size());
  for (const auto& claim : before)
    earlier.try_emplace(key_of(claim), match{&claim});
  for (auto& claim : next) {
    if (const auto found = earlier.find(key_of(claim)); found != earlier.end()) {
      carry_over(*found->second.claim, claim);
      found->second.is_repeated = true;
    }
  }
  std::vector<const Claim*> lost;
  for (const auto& claim : before)
    if (!earlier.at(key_of(claim)).is_repeated)
      lost.push_back(&claim);
  return lost;
}

/// The fresh come first and then the last lost, so the end of a list is the first to go.
template <class Claim>
void join(const std::vector<Claim>& before, std::vector<Claim>& next, wall_ms seen_before,
          std::optional<wall_ms> oldest_kept) {
  for (const auto* const lost : carry_over(before, next)) {
    const auto& basis = lost->basis;
    const bool has_room =
        basis.source != graph_source::observed || next.size() < limits::kept_peers;
    if (oldest_kept && has_room && (!basis.stale_from || basis.stale_from >= oldest_kept))
      next.emplace_back(*lost).basis.stale_from = basis.stale_from.value_or(seen_before);
  }
}

} // namespace

region reconcile(const region_state& known, const region_state& said, milliseconds linger) {
  auto next = *said.content;
  for (auto& edge : next.edges)
    edge.since = edge.since != 0 ? edge.since : said.seen;
  const bool is_away = !next.absence.empty();
  if (known.content) {
    std::optional<wall_ms> oldest_kept;
    if (is_away || linger > milliseconds{})
      oldest_kept = is_away ? 0 : said.seen - linger.count();
    join(known.content->nodes, next.nodes, known.seen, oldest_kept);
    join(known.content->edges, next.edges, known.seen, oldest_kept);
  }
  if (is_away)
    next.turn_stale(known.content ? known.seen : said.seen);
  return next;
}

void forget_before(region& content, wall_ms time) {
  const auto is_old = [&](const auto& claim) {
    return claim.basis.stale_from.value_or(time) < time;
  };
  std::erase_if(content.nodes, is_old);
  std::erase_if(content.edges, is_old);
}

std::optional<wall_ms> stalest(const region& content) {
  std::optional<wall_ms> oldest;
  const auto look_at = [&](const auto& claim) {
    if (const auto& seen = claim.basis.stale_from; seen && (!oldest || seen < oldest))
      oldest = seen;
  };
  std::ranges::for_each(content.nodes, look_at);
  std::ranges::for_each(content.edges, look_at);
  return oldest;
}

} // namespace fleetgate
