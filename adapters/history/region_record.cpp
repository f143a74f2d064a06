#include "adapters/history/region_record.hpp"

#include "messages/own_json.hpp"

#include <boost/json.hpp>

#include <cmath>

namespace fleetgate::records {
namespace {

namespace json = boost::json;

/// Boost.JSON does not read every fraction back as it was.
constexpr double thousandths = 1000;

template <class Value>
json::value or_null(const std::optional<Value>& value) {
  return value ? json::value_from(*value) : json::value();
}

template <class Value>
std::optional<Value> unless_null(const json::value& value) {
  return value.is_null() ? std::nullopt : std::optional{json::value_to<Value>(value)};
}

/// A claim is an array that begins with its grounds.
json::array begin_claim(const grounds& basis) {
  return {json::value_from(basis.source), basis.evidence,
          std::lround(basis.confidence * thousandths), basis.is_for_admins,
          or_null(basis.stale_from)};
}

grounds grounds_in(const json::value& claim) {
  return {json::value_to<graph_source>(claim.at(0)), json::value_to<std::string>(claim.at(1)),
          claim.at(2).to_number<double>() / thousandths, claim.at(3).as_bool(),
          unless_null<wall_ms>(claim.at(4))};
}

std::string id_in(const json::value& text) {
  auto id = json::value_to<std::string>(text);
  if (!type_of(id))
    throw std::invalid_argument{"an id has no type"};
  return id;
}

} // namespace

std::string encode_region(const region_state& version) {
  json::object record{
      {"name", version.name}, {"seen", version.seen}, {"absence", version.content->absence}};
  json::array nodes;
  for (const auto& node : version.content->nodes) {
    auto& claim = nodes.emplace_back(begin_claim(node.basis)).get_array();
    claim.insert(claim.end(), {node.id, json::value_from(node.health), node.label, node.ref,
                               json::value_from(node.addresses)});
  }
  json::array edges;
  for (const auto& edge : version.content->edges) {
    auto& claim = edges.emplace_back(begin_claim(edge.basis)).get_array();
    claim.insert(claim.end(),
                 {edge.from, edge.to, edge.is_optional, or_null(edge.health), edge.since});
  }
  record["nodes"] = std::move(nodes);
  record["edges"] = std::move(edges);
  return json::serialize(record);
}

region_state decode_region(std::string_view text) {
  using json::value_to;
  const auto record = parse_own_json(text);
  region content{.absence = value_to<std::string>(record.at("absence"))};
  for (const auto& claim : record.at("nodes").as_array())
    content.nodes.push_back({id_in(claim.at(5)), grounds_in(claim),
                             value_to<health_state>(claim.at(6)),
                             value_to<std::string>(claim.at(7)), value_to<std::string>(claim.at(8)),
                             value_to<std::vector<std::string>>(claim.at(9))});
  for (const auto& claim : record.at("edges").as_array())
    content.edges.push_back({id_in(claim.at(5)), id_in(claim.at(6)), grounds_in(claim),
                             claim.at(7).as_bool(), unless_null<health_state>(claim.at(8)),
                             claim.at(9).as_int64()});
  return {value_to<std::string>(record.at("name")),
          std::make_shared<const region>(std::move(content)), record.at("seen").as_int64()};
}

} // namespace fleetgate::records
