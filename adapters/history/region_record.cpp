#include "adapters/history/region_record.hpp"

#include "messages/claim_key.hpp"
#include "messages/own_json.hpp"

#include <boost/container_hash/hash.hpp>
#include <boost/json.hpp>

#include <cmath>
#include <span>
#include <unordered_map>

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

json::array write_claim(const node_claim& node) {
  auto claim = begin_claim(node.basis);
  claim.insert(claim.end(), {node.id, json::value_from(node.health), node.label, node.ref,
                             json::value_from(node.addresses)});
  return claim;
}

json::array write_claim(const edge_claim& edge) {
  auto claim = begin_claim(edge.basis);
  claim.insert(claim.end(),
               {edge.from, edge.to, edge.is_optional, or_null(edge.health), edge.since});
  return claim;
}

void read_claim(const json::value& claim, std::vector<node_claim>& nodes) {
  using json::value_to;
  nodes.push_back({id_in(claim.at(5)), grounds_in(claim), value_to<health_state>(claim.at(6)),
                   value_to<std::string>(claim.at(7)), value_to<std::string>(claim.at(8)),
                   value_to<std::vector<std::string>>(claim.at(9))});
}

void read_claim(const json::value& claim, std::vector<edge_claim>& edges) {
  edges.push_back({id_in(claim.at(5)), id_in(claim.at(6)), grounds_in(claim), claim.at(7).as_bool(),
                   unless_null<health_state>(claim.at(8)), claim.at(9).as_int64()});
}

/// A run of claims that the base has too is `{"from", "count"}`.
template <class Claim>
json::array write_claims(const std::vector<Claim>& claims, const std::vector<Claim>& base) {
  std::unordered_map<claim_key, std::size_t, boost::hash<claim_key>> places(base.size());
  for (std::size_t place = 0; place < base.size(); ++place)
    places.emplace(key_of(base[place]), place);
  json::array written;
  for (auto next = claims.begin(); next != claims.end();) {
    const auto found = places.find(key_of(*next));
    const auto same = std::span{base}.subspan(found != places.end() ? found->second : base.size());
    const auto count = std::mismatch(next, claims.end(), same.begin(), same.end()).first - next;
    if (count > 0)
      written.push_back(json::object{{"from", found->second}, {"count", count}});
    else
      written.push_back(write_claim(*next));
    next += std::max<std::ptrdiff_t>(count, 1);
  }
  return written;
}

template <class Claim>
std::vector<Claim> read_claims(const json::value& written, const std::vector<Claim>& base) {
  std::vector<Claim> claims;
  for (const auto& part : written.as_array()) {
    if (part.is_array())
      read_claim(part, claims);
    else
      for (std::size_t step = 0; step < part.at("count").to_number<std::size_t>(); ++step)
        claims.push_back(base.at(part.at("from").to_number<std::size_t>() + step));
  }
  return claims;
}

} // namespace

std::string encode_region(const region_state& version, const region& base) {
  json::object record{
      {"name", version.name}, {"seen", version.seen}, {"absence", version.content->absence}};
  record["nodes"] = write_claims(version.content->nodes, base.nodes);
  record["edges"] = write_claims(version.content->edges, base.edges);
  return json::serialize(record);
}

region_state decode_region(std::string_view text, const region& base) {
  const auto record = parse_own_json(text);
  return {json::value_to<std::string>(record.at("name")),
          std::make_shared<const region>(region{read_claims(record.at("nodes"), base.nodes),
                                                read_claims(record.at("edges"), base.edges),
                                                json::value_to<std::string>(record.at("absence"))}),
          record.at("seen").as_int64()};
}

} // namespace fleetgate::records
