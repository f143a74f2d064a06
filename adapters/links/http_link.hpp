#pragma once

#include "adapters/http/client.hpp"
#include "adapters/oauth/login_desk.hpp"
#include "messages/link_messages.hpp"
#include "messages/loop.hpp"

#include <memory>

namespace fleetgate {

/// Links the child to a remote server. The link holds the upstream session, if there is
/// one; connections belong to `client`, and serve every link to the same origin. `user` may be
/// null.
void open_http_link(loop& home, std::shared_ptr<http::client> client, const open_link& order,
                    oauth::login_desk& logins, oauth::account_ptr user);

} // namespace fleetgate
