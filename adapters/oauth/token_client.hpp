#pragma once

#include "adapters/http/form.hpp"
#include "adapters/oauth/discovery.hpp"
#include "adapters/store/credentials.hpp"

#include <boost/json/object.hpp>

#include <functional>

/// What the node asks of a provider.
namespace fleetgate::oauth {

/// The node as a client, in the terms of RFC 7591.
boost::json::object client_metadata(const std::string& callback);

/// The client that an entry names, or one that a metadata document describes.
oauth_client known_client(const authority& provider, std::string id, bool has_password);

void register_client(const provider_line& line, const authority& provider,
                     const std::string& callback, const scope_set& scopes,
                     std::function<void(outcome<oauth_client>)> done);

/// The scopes to ask for: what the entry or else the server wants, and all that was asked before.
scope_set scopes_to_ask(const oauth_settings& settings, const authority& provider,
                        const challenge& asked, const std::optional<oauth_grant>& earlier);

/// Where the user's browser goes to have `wanted` granted.
std::string authorization_url(const authority& provider, const oauth_grant& wanted,
                              const std::string& callback, const std::string& state,
                              const secret& verifier);

/// Gives `grant` with new tokens. It fails with `authorization-required` if the provider says that
/// the grant or the client that it registered is no more, and with `authorization-denied` if it
/// refuses this user for another reason.
void request_tokens(const provider_line& line, oauth_grant grant, http::form fields,
                    std::function<void(outcome<oauth_grant>)> done);

/// RFC 7009, if the provider has it. The grant is gone from the node whatever comes of this.
void revoke(const provider_line& line, const oauth_grant& grant, std::function<void()> done);

} // namespace fleetgate::oauth
