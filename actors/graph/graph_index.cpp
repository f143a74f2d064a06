#include "actors/graph/graph_index.hpp"

#include <algorithm>
#include <cmath>

namespace fleetgate {
namespace {

void make_unique(std::vector<slot>& slots) {
  std::ranges::sort(slots);
  slots.erase(std::ranges::unique(slots).begin(), slots.end());
}

bool is_inactive(const node_claim& node) {
  return node.basis.stale_from || node.health == health_state::down;
}

} // namespace

void graph_index::become(std::span<const region_state> regions) {
  std::set<std::string> gone;
  for (const auto& [name, held] : regions_)
    gone.insert(name);
  for (const auto& known : regions)
    gone.erase(known.name);
  for (const auto& name : gone)
    replace({name}, nullptr);
  for (const auto& known : regions)
    replace(known, nullptr);
}

slot graph_index::find(const std::string& id) const {
  const auto found = slots_.find(id);
  return found == slots_.end() ? no_slot : found->second;
}

void graph_index::replace(const region_state& next, std::set<std::string>* touched) {
  auto& held = regions_[next.name];
  held.seen = next.seen;
  if (held.content == next.content && next.content)
    return;
  auto affected = held.slots;
  std::set<std::string> addresses;
  if (held.content)
    remove_claims(held, addresses);
  held = {next};
  if (held.content)
    add_claims(held, addresses);
  affected.insert(affected.end(), held.slots.begin(), held.slots.end());
  // Whoever shares one of these addresses may have a new parent.
  for (const auto& address : addresses) {
    const auto found = residents_.find(address);
    const auto& all = found->second;
    for (auto next = all.begin(); next != all.end();
         next = all.lower_bound({next->source, next->is_inactive, next->node + 1, nullptr}))
      affected.push_back(next->node);
    if (all.empty())
      residents_.erase(found);
  }
  make_unique(affected);
  merge(affected, touched);
  for (const auto node : affected)
    settle(node);

  absent_.erase(next.name);
  if (!next.content)
    regions_.erase(next.name);
  else if (!next.content->absence.empty())
    absent_[next.name] = &held;
}

slot graph_index::intern(const std::string& id) {
  const auto [found, is_new] = slots_.try_emplace(id, unused_.empty() ? size() : unused_.back());
  const auto node = found->second;
  if (!is_new)
    return node;
  if (unused_.empty()) {
    entries_.emplace_back();
    shapes_.emplace_back();
    hops_in_.emplace_back();
    hops_out_.emplace_back();
  } else {
    unused_.pop_back();
  }
  entries_[node].id = id;
  shapes_[node] = {.type = fleetgate::type_of(id).value(), .is_used = true};
  return node;
}

void graph_index::remove_claims(held_region& held, std::set<std::string>& addresses) {
  for (const auto& node : held.content->nodes) {
    for (const auto& address : node.addresses) {
      residents_[address].erase({node.basis.source, is_inactive(node), find(node.id), &held});
      addresses.insert(address);
    }
  }
  const auto is_its = [&](const auto& record) { return record.owner == &held; };
  for (const auto node : held.slots) {
    std::erase_if(entries_[node].mentions, is_its);
    std::erase_if(entries_[node].in, is_its);
    std::erase_if(entries_[node].out, is_its);
  }
}

void graph_index::add_claims(held_region& held, std::set<std::string>& addresses) {
  for (const auto& claim : held.content->nodes) {
    const auto node = held.slots.emplace_back(intern(claim.id));
    entries_[node].mentions.push_back({&claim, &held});
    for (const auto& address : claim.addresses) {
      residents_[address].insert({claim.basis.source, is_inactive(claim), node, &held});
      addresses.insert(address);
    }
  }
  for (const auto& claim : held.content->edges) {
    const auto from = held.slots.emplace_back(intern(claim.from));
    const auto to = held.slots.emplace_back(intern(claim.to));
    const auto thousandths = static_cast<std::uint16_t>(std::lround(claim.basis.confidence * 1000));
    link edge{{to, thousandths, claim.is_optional, claim.basis.is_for_admins}, &claim, &held};
    entries_[from].out.push_back(edge);
    edge.other = from;
    entries_[to].in.push_back(edge);
  }
  make_unique(held.slots);
  held.slots.shrink_to_fit();
}

/// Whether no other node of this source has as good a claim to the address. Otherwise two services
/// behind one proxy would become one.
bool graph_index::stands_alone(slot node, graph_source source, const std::string& address) const {
  const auto& all = residents_.at(address);
  const auto best = all.lower_bound({source, false, 0, nullptr});
  const auto last = std::prev(all.lower_bound({source, best->is_inactive, no_slot, nullptr}));
  return best->node == node && last->node == node;
}

/// The one best node at any of its addresses whose source is better than all of its own, so that no
/// cycle can form.
slot graph_index::choose_parent(slot node) const {
  const auto& mentions = entries_[node].mentions;
  auto own = graph_source::observed;
  for (const auto& said : mentions)
    own = std::min(own, said.claim->basis.source);
  std::pair best{own, false};
  slot parent = no_slot;
  bool is_ambiguous = false;
  for (const node_claim* previous = nullptr; const auto& said : mentions) {
    // Thousands of servers may say the same of one host.
    if (previous != nullptr && previous->basis.source == said.claim->basis.source &&
        previous->addresses == said.claim->addresses)
      continue;
    previous = said.claim;
    for (const auto& address : said.claim->addresses) {
      if (!stands_alone(node, said.claim->basis.source, address))
        continue;
      for (const auto& other : residents_.at(address)) {
        const std::pair rank{other.source, other.is_inactive};
        if (other.source >= own || rank > best || (rank == best && is_ambiguous))
          break;
        is_ambiguous = rank == best && other.node != parent;
        parent = other.node;
        best = rank;
      }
    }
  }
  return is_ambiguous ? no_slot : parent;
}

void graph_index::merge(const std::vector<slot>& nodes, std::set<std::string>* touched) {
  std::vector<std::pair<slot, slot>> moves;
  std::vector<slot> left;
  for (const auto node : nodes) {
    touch(node, touched);
    if (const auto parent = choose_parent(node); parent != shapes_[node].parent)
      moves.emplace_back(node, parent);
  }
  for (const auto& [node, parent] : moves) {
    if (const auto former = std::exchange(shapes_[node].parent, parent); former != no_slot)
      left.push_back(former);
    if (parent != no_slot) {
      entries_[parent].members.push_back(node);
      shapes_[parent].has_members = true;
    }
  }
  make_unique(left);
  for (const auto former : left)
    std::erase_if(entries_[former].members,
                  [&](slot member) { return shapes_[member].parent != former; });
  for (const auto& [node, parent] : moves) {
    touch(node, touched);
    for_each_link(node, side::out, [&](const link& edge) { touch(edge.other, touched); });
  }
}

void graph_index::touch(slot node, std::set<std::string>* touched) const {
  if (touched == nullptr)
    return;
  touched->insert(id_of(node));
  if (const auto root = root_of(node); root != node)
    touched->insert(id_of(root));
}

/// Brings its hops up to date, and frees it if nothing names it any more.
void graph_index::settle(slot node) {
  auto& held = entries_[node];
  hops_in_[node].assign(held.in.begin(), held.in.end());
  hops_out_[node].assign(held.out.begin(), held.out.end());
  if (!held.mentions.empty() || !held.in.empty() || !held.out.empty())
    return;
  slots_.erase(held.id);
  held = {};
  shapes_[node] = {};
  unused_.push_back(node);
}

} // namespace fleetgate
