#include "adapters/server/member_endpoint.hpp"

#include "adapters/cluster/envoy.hpp"
#include "messages/fleet_json.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>

namespace fleetgate {
namespace {

void present_probe(response& reply, const control_report& answer) {
  const auto& fleet = std::get<refresh_report>(answer).fleet;
  const auto status = fleet.servers.empty() ? server_status{} : fleet.servers.front();
  reply.send_json(200, boost::json::object{{"generation", fleet.stamp.number},
                                           {"error", describe(status.problem)},
                                           {"is_partial", status.state != server_state::failed}});
}

void present_reference(response& reply, const control_report& answer) {
  reply.send_json(200, boost::json::object{{"server", std::get<reference_report>(answer).server}});
}

} // namespace

intent::any read_member_request(const http::head& request, const std::string& body,
                                response& reply) {
  if (request.target == cluster::tunnel_path)
    return cluster::frames::reader{body, {}, {}}.read<cluster::child_wanted>();
  const auto order = parse_own_json(body);
  if (request.target == cluster::probe_path)
    return intent::control{
        probe_for_member{{string_member(order, "server"), string_member(order, "scope")},
                         order.at("restarts").as_bool(),
                         order.at("generation").to_number<std::uint64_t>()},
        present_probe};
  if (request.target == cluster::reference_path)
    return intent::control{
        look_up_for_member{string_member(order, "principal"), string_member(order, "reference")},
        present_reference};
  reply.send_problem(
      {failure_code::not_found, "There is no such route; are all nodes of one version?"});
  return intent::answered{};
}

} // namespace fleetgate
