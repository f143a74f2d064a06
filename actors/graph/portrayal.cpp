#include "actors/graph/portrayal.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fleetgate {
namespace {

using mention = graph_index::mention;

const char* word_for(auto value) {
  return boost::describe::enum_to_string(value, "");
}

/// The first few different texts.
class short_list {
public:
  void add(std::string_view text) {
    if (!text.empty() && size_ < texts_.size() && std::ranges::count(texts_, text) == 0)
      texts_[size_++] = text;
  }

  [[nodiscard]] std::string json() const {
    json_list quoted;
    for (const auto text : std::span{texts_}.first(size_))
      quoted.add(raw::quote(text));
    return quoted.text();
  }

private:
  std::array<std::string_view, limits::shown_evidence> texts_;
  std::size_t size_ = 0;
};

/// What the grounds of several claims come to.
struct joint_grounds {
  double confidence = 0;
  wall_ms last_seen = 0;
  short_list evidence;

  void add(const grounds& basis, const region_state& owner) {
    confidence = std::max(confidence, basis.confidence);
    last_seen = std::max(last_seen, basis.stale_from.value_or(owner.seen));
    evidence.add(basis.evidence);
  }
};

/// The worst that the best source says, among those that know.
health_state health_in(std::span<const mention> mentions) {
  auto health = health_state::unknown;
  auto judge = graph_source::observed;
  for (const auto& [claim, owner] : mentions) {
    if (claim->basis.source > judge)
      break;
    if (claim->basis.stale_from || claim->health == health_state::unknown)
      continue;
    judge = claim->basis.source;
    health = std::max(health, claim->health);
  }
  return health;
}

std::string_view first_text(std::span<const mention> mentions, std::string node_claim::* member,
                            const std::string& id) {
  for (const auto& [claim, owner] : mentions)
    if (!(claim->*member).empty())
      return claim->*member;
  return name_in(id);
}

std::string edge_members(const graph_view& view, slot from, slot to, health_state health,
                         bool is_optional, const joint_grounds& joint) {
  constexpr std::array types{"connects", "routes", "binds", "depends_on", "depends_on"};
  return fmt::format(
      FMT_COMPILE(R"("from":{},"to":{},"type":"{}","health":"{}","confidence":{},"optional":{},)"
                  R"("evidence":[{}])"),
      raw::quote(view.id_of(from)), raw::quote(view.id_of(to)),
      types.at(static_cast<std::size_t>(view.type_of(from))), word_for(health), joint.confidence,
      is_optional, joint.evidence.json());
}

/// `parts` have the same ends, and the best comes first.
portrait portray_edge(const graph_view& view, std::span<const edge_part> parts,
                      health_state targets) {
  joint_grounds joint;
  std::optional<health_state> health;
  bool is_optional = true;
  auto since = parts.front().link->claim->since;
  for (const auto& part : parts) {
    const auto& claim = *part.link->claim;
    joint.add(claim.basis, *part.link->owner);
    if (!health && !claim.basis.stale_from)
      health = claim.health.value_or(targets);
    is_optional = is_optional && claim.is_optional;
    since = std::min(since, claim.since);
  }
  const auto shown = health.value_or(health_state::unknown);
  return {edge_members(view, parts.front().from, parts.front().to, shown, is_optional, joint),
          shown, joint.last_seen, since};
}

} // namespace

health_state health_of(const graph_view& view, slot node) {
  return health_in(view.mentions_of(node));
}

std::string label_of(const graph_view& view, slot node) {
  return std::string{first_text(view.mentions_of(node), &node_claim::label, view.id_of(node))};
}

portrait portray(const graph_view& view, slot node) {
  const auto mentions = view.mentions_of(node);
  const auto& id = view.id_of(node);
  joint_grounds joint;
  short_list addresses;
  for (const auto& [claim, owner] : mentions) {
    joint.add(claim->basis, *owner);
    for (const auto& address : claim->addresses)
      addresses.add(address);
  }
  if (mentions.empty()) {
    joint.confidence = 1;
    joint.evidence.add("something depends on it, but no source describes it");
  }
  const auto health = health_in(mentions);
  return {fmt::format(FMT_COMPILE(R"("id":{},"type":"{}","label":{},"health":"{}","confidence":{},)"
                                  R"("ref":{},"addresses":[{}],"evidence":[{}])"),
                      raw::quote(id), word_for(view.type_of(node)),
                      raw::quote(first_text(mentions, &node_claim::label, id)), word_for(health),
                      joint.confidence,
                      raw::quote(printable(first_text(mentions, &node_claim::ref, id))),
                      addresses.json(), joint.evidence.json()),
          health, joint.last_seen};
}

std::vector<edge_portrait> portray(const graph_view& view, std::vector<edge_part> parts) {
  const auto order_of = [&](const edge_part& part) {
    return std::tie(view.id_of(part.to), view.id_of(part.from), part.link->claim->basis.source,
                    part.link->owner->name, part.link->claim);
  };
  std::ranges::sort(parts, {}, order_of);
  std::vector<edge_portrait> edges;
  auto targets = health_state::unknown;
  for (auto first = parts.begin(); first != parts.end();) {
    const auto last = std::find_if(first, parts.end(), [&](const edge_part& part) {
      return part.from != first->from || part.to != first->to;
    });
    if (edges.empty() || edges.back().to != first->to)
      targets = health_of(view, first->to);
    edges.push_back({first->from, first->to, portray_edge(view, {first, last}, targets)});
    first = last;
  }
  return edges;
}

std::vector<edge_portrait> portray_edges_into(const graph_view& view, slot node) {
  std::vector<edge_part> parts;
  view.for_each_link(node, graph_view::side::in, [&](const graph_view::link& edge, slot from) {
    parts.push_back({from, node, &edge});
  });
  return portray(view, std::move(parts));
}

portrait portray_possible_session(const graph_view& view, slot agent, slot gateway) {
  joint_grounds joint;
  joint.evidence.add("it has had no recent session");
  return {.members = edge_members(view, agent, gateway, health_state::unknown, false, joint),
          .since = 0};
}

std::string portray_missing(const graph_view& view) {
  json_list sources;
  for (const auto* const away : view.missing())
    sources.add(fmt::format(R"({{"source":{},"cause":{}}})", raw::quote(name_in(away->name)),
                            raw::quote(away->content->absence)));
  return sources.text();
}

void json_list::add(const portrait& shown, std::string_view more) {
  const auto add_time = [&](std::string_view name, wall_ms time) {
    text_.append(name).append(time != 0 ? '"' + to_timestamp(time) + '"' : "null");
  };
  add("{");
  text_.append(shown.members).append(more);
  if (shown.since)
    add_time(R"(,"since":)", *shown.since);
  add_time(R"(,"last_seen":)", shown.last_seen);
  text_ += '}';
}

void json_list::add(std::string_view json) {
  text_.append(text_.empty() ? "" : ",").append(json);
}

} // namespace fleetgate
