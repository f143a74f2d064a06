#include "adapters/cluster/envoy.hpp"

#include "adapters/cluster/keys.hpp"
#include "adapters/cluster/remote_child.hpp"
#include "adapters/config/document.hpp"
#include "adapters/http/fetch.hpp"
#include "adapters/http/mcp_headers.hpp"
#include "messages/actor.hpp"
#include "messages/cluster_messages.hpp"
#include "messages/own_json.hpp"
#include "messages/session_messages.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::cluster {
namespace {

/// A scope has no line break, so the first one ends it.
std::string claim_key_of(const listing_key& claim) {
  return fmt::format("{}{}\n{}", keys::claims, claim.scope, claim.server);
}

listing_key claim_of(std::string_view key) {
  key.remove_prefix(keys::claims.size());
  const auto end = key.find('\n');
  return {std::string{key.substr(end + 1)}, std::string{key.substr(0, end)}};
}

constexpr std::string_view is_no_member = "it is not in the cluster";

class envoy : public actor<envoy, cluster_handle> {
public:
  envoy(birth origin, membership& node, replica_handle store)
    : actor(origin), node_(node), store_(std::move(store)) {
    node.listen({[this, alive = self()](const auto& changes) { on_changes(changes); },
                 [this] { tell(supervisor_, cluster_changed{node_.view()}); }});
    node.keys().on_renewal = [this](time_point until) { tell(supervisor_, claim_holds{until}); };
    node.keys().on_lapse = [this] { tell(supervisor_, claims_lost{}); };
  }

  void on(const watch_cluster& order) {
    supervisor_ = order.supervisor;
    tell(supervisor_, cluster_changed{node_.view()});
    tell(supervisor_, claim_holds{node_.keys().safe_until()});
    on_changes({});
  }

  // -- The catalog --------------------------------------------------------------------------------

  void on(caught_up result) {
    is_catching_up_ = false;
    if (result.problem) {
      has_news_ = true;
      wake_by(now() + limits::member_heartbeat);
    } else {
      follow_catalog();
    }
    node_.note_catalog(std::move(result.problem));
  }

  void on(wake_up /*notice*/) { follow_catalog(); }

  void on(const lease_renewed& renewed) {
    // It is deleted again at the next heartbeat, as only the change matters.
    node_.store().put({keys::of(keys::renewals, renewed.server), "", 0, node_.keys().id()},
                      [](const auto&) {});
  }

  // -- Claims -------------------------------------------------------------------------------------

  void on(const take_claim& order) {
    node_.claim(claim_key_of(order.claim), [this, claim = order.claim](
                                               const outcome<std::optional<std::string>>& other) {
      if (other)
        return tell(supervisor_, claim_settled{claim, other->value_or(node_.name())});
      const auto cause = fmt::format("{} was not started, as no node may without etcd: {}",
                                     claim.server, other.error().message);
      tell(supervisor_,
           claim_settled{claim, {}, failure{failure_code::store_unavailable, cause, true}});
    });
  }

  void on(const show_claim& order) { node_.keys().post(claim_key_of(order.claim), node_.name()); }
  void on(const release_claim& order) { node_.keys().give_up(claim_key_of(order.claim)); }

  // -- Other nodes --------------------------------------------------------------------------------

  void on(const reach_child& order) {
    const auto& need = order.need;
    if (const auto* const holder = node_.find(node_mark(order.holder)))
      spawn_remote_child(home(), node_.store().io(), node_.name(), *holder, order);
    else
      tell(need.session,
           child_refused{need.slot, need.ticket,
                         holder_is_away(need.slot.server, order.holder, is_no_member)});
  }

  void on(const delegate_probe& delegated) {
    const auto& order = delegated.order;
    const auto on_answer = [this, delegated](const outcome<boost::json::value>& answer) {
      member_probed probed{delegated.order};
      if (answer) {
        boost::json::error_code zero_if_none;
        probed.order.generation =
            config::member(*answer, {"generation"}).to_number<std::uint64_t>(zero_if_none);
        probed.problem = failure_from_json(config::member(*answer, {"error"}));
        probed.is_partial = config::member(*answer, {"is_partial"}) == true;
      } else {
        probed.problem =
            holder_is_away(delegated.order.probe.server, delegated.holder, answer.error().message);
      }
      tell(supervisor_, std::move(probed));
    };
    const auto* const holder = node_.find(node_mark(delegated.holder));
    if (holder == nullptr)
      return on_answer(failure{.message = std::string{is_no_member}});
    ask(*holder, probe_path,
        {{"server", order.probe.server},
         {"scope", order.probe.scope},
         {"restarts", order.restarts},
         {"generation", order.generation}},
        limits::delegated_probe_time, on_answer);
  }

  /// The first node that knows it answers, or else the last that does not.
  void on(const find_reference& request) {
    if (node_.others().empty())
      return tell(request.session, reference_found{request.reference, {}, request.exchange});
    const auto awaited = std::make_shared<std::size_t>(node_.others().size());
    const auto on_answer = [request, awaited](const outcome<boost::json::value>& answer) {
      auto server = answer ? string_member(*answer, "server") : "";
      if (*awaited == 0)
        return;
      *awaited = server.empty() ? *awaited - 1 : 0;
      if (*awaited == 0)
        tell(request.session,
             reference_found{request.reference, std::move(server), request.exchange});
    };
    for (const auto& [mark, other] : node_.others())
      ask(other, reference_path,
          {{"principal", request.principal}, {"reference", request.reference}},
          limits::etcd_attempt, on_answer);
  }

private:
  void on_changes(const std::vector<etcd::entry>& changes) {
    for (const auto& [key, value, revision, lease] : changes) {
      if (key == keys::head)
        has_news_ = true;
      else if (key.starts_with(keys::claims))
        unreported_.holders[claim_of(key)] = value.value_or("");
      else if (key.starts_with(keys::renewals) && value)
        tell(supervisor_, lease_renewed{key.substr(keys::renewals.size())});
    }
    if (supervisor_ && !unreported_.holders.empty())
      tell(supervisor_, std::exchange(unreported_, {}));
    follow_catalog();
  }

  void follow_catalog() {
    if (!supervisor_ || !has_news_ || is_catching_up_)
      return;
    has_news_ = false;
    is_catching_up_ = true;
    tell(store_, catch_up{supervisor_, self()});
  }

  void ask(const member& other, std::string_view path, const boost::json::object& body,
           seconds patience, etcd::handler<boost::json::value> done) {
    http::fetch_object(
        node_.connections(),
        {.url = other.url + std::string{path},
         .ca_file = other.origin.ca_file,
         .public_only = false,
         .content_type = http::json_type,
         .body = secret{serialize(body)},
         .headers = secret{fmt::format("{}: {}\r\n", member_header, other.pass.reveal())},
         .patience = patience},
        std::move(done));
  }

  membership& node_;
  replica_handle store_;
  /// Null until the node has joined.
  supervisor_handle supervisor_;
  claims_changed unreported_;
  bool has_news_ = false;
  bool is_catching_up_ = false;
};

} // namespace

cluster_handle spawn_envoy(loop& home, membership& node, replica_handle store) {
  return spawn<envoy>(home, node, std::move(store));
}

} // namespace fleetgate::cluster
