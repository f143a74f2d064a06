#include "adapters/oauth/remedy.hpp"

#include "messages/user_secrets.hpp"

#include <algorithm>

namespace fleetgate::oauth {

remedy remedy_for(const server_refusal& refused, const account& user) {
  const auto& asked = refused.asked;
  const auto& grant = user.held.grant;
  if (!user_secrets::names_in(user.server->entry.how).empty())
    return refused.status == 401 ? remedy::ask_user : remedy::none;
  if (refused.status == 403 && !asked.lacks_scope)
    return remedy::none;
  if (user.bearer && user.bearer != refused.token && !refused.is_repeated)
    return remedy::resend;
  if (asked.lacks_scope && grant && std::ranges::includes(grant->scopes, asked.scopes))
    return remedy::none_left;
  if (!is_machine(*user.server) && (!grant || asked.lacks_scope))
    return remedy::ask_user;
  return refused.is_repeated ? remedy::stop_renewing : remedy::renew;
}

} // namespace fleetgate::oauth
