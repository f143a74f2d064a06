#pragma once

#include "actors/child/child_actor.hpp"
#include "actors/generation/generation_actor.hpp"
#include "actors/graph/graph_actor.hpp"
#include "actors/region/region_group.hpp"
#include "actors/session/session_actor.hpp"
#include "actors/supervisor/supervisor_actor.hpp"
#include "messages/type_name.hpp"

#include <boost/mp11.hpp>

/// The types that a trace can name. Their descriptions are its format.
namespace fleetgate::trace {

namespace mp11 = boost::mp11;

using actor_kinds = mp11::mp_list<supervisor, session, child, generation, graph, region_group>;

template <class Signature>
using message_in = mp11::mp_front<mp11::mp_front<Signature>>;

template <class... Handles>
using messages_to = mp11::mp_unique<mp11::mp_append<
    mp11::mp_list<>, mp11::mp_transform<message_in, typename Handles::signatures>...>>;

template <class Actor>
using inputs_of =
    mp11::mp_push_back<mp11::mp_remove<messages_to<typename Actor::handle_type>, inspect>, wake_up,
                       start_up>;

/// All that a fleet actor can get or send.
using all_messages = mp11::mp_push_back<
    messages_to<supervisor_handle, session_handle, child_handle, generation_handle, client_handle,
                doorkeeper_handle, connector_handle, link_handle, store_handle, log_handle,
                inspector_handle, audit_handle, vault_handle, finder_handle, graph_handle,
                surveyor_handle, history_handle, archive_handle, cluster_handle, host_handle>,
    wake_up, start_up>;

/// Calls `visit` with a `std::type_identity` of each type in a list.
template <class List>
void for_each_type(auto&& visit) {
  mp11::mp_for_each<mp11::mp_transform<std::type_identity, List>>(visit);
}

template <class Type>
const std::string& name_of() {
  static const auto name = type_name(typeid(Type));
  return name;
}

template <class Type>
using members_of = boost::describe::describe_members<Type, boost::describe::mod_any_access>;

template <class Type, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

} // namespace fleetgate::trace
