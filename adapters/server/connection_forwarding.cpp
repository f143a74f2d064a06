#include "adapters/cluster/remote_session.hpp"
#include "adapters/server/connection_actor.hpp"

namespace fleetgate {

void connection::serve_in_cluster(std::string body) {
  const auto& request = parser_.current();
  const auto* const known = seat_ && needs_token(target_.value()) ? &caller() : nullptr;
  if (auto detours = detours_for(request, target_.value(), body, known, *gate_); !detours.empty())
    return forward(std::move(detours), bytes{std::move(body)});
  intent_ = read_intent(request, std::move(body));
  const auto* const talk =
      target_ == endpoint::mcp ? std::get_if<intent::converse>(&intent_) : nullptr;
  if (const auto* const single =
          talk != nullptr ? std::get_if<from_client>(&talk->message) : nullptr) {
    const auto message = single->message;
    if (auto detours = detours_for(request, *message); !detours.empty())
      return forward(std::move(detours), bytes{message, message->text()});
  }
  std::visit([this](auto& wanted) { carry_out(wanted); }, intent_);
}

/// If no node of these can be reached, this one answers, and so tells the client to begin again.
void connection::forward(std::vector<detour> detours, const bytes& body) {
  std::erase_if(detours,
                [&](const detour& way) { return gate_->cluster->find(way.mark) == nullptr; });
  if (detours.empty())
    return serve_here(std::string{body.view()});
  const auto way = detours.front();
  detours.erase(detours.begin());
  const auto on_event = later([this, detours, body](relay::event happened) {
    if (happened == relay::event::undelivered)
      forward(detours, body);
    else if (happened == relay::event::broke_off)
      give_up_on_relay();
  });
  auto& members = *gate_->cluster;
  const auto begun =
      std::make_shared<relay>(parser_.current(), body, members, way, reply_, on_event);
  intent_ = intent::answered{};
  relay_ = begun;
  members.connections().send(members.find(way.mark)->origin, begun);
}

void connection::give_up_on_relay() {
  if (reply_.is_streaming())
    return hang_up();
  refuse(
      {502,
       {failure_code::node_unavailable, "The node that had this request has gone", false, true}});
}

void connection::carry_out(cluster::child_wanted& wanted) {
  parser_.stop();
  enter(stage::gone);
  auto caller = authenticator::vouched_for(wanted.principal, wanted.standing);
  cluster::serve_remote_session(home(), gate_->supervisor, std::move(caller), std::move(wanted),
                                stream_);
}

} // namespace fleetgate
