#pragma once

#include "messages/control_messages.hpp"

#include <boost/json/object.hpp>
#include <boost/url/params_view.hpp>

#include <string_view>

/// The bodies of REST requests.
namespace fleetgate::rest {

/// An absolute directory in its normal form. "/" gives none, since that is where a desktop app
/// starts that has no project.
outcome<std::string> read_directory(std::string_view path);

outcome<import_servers> read_import(std::string_view body);
outcome<import_servers> read_addition(std::string_view body);
outcome<refresh_servers> read_refresh(std::string_view body, const std::string& directory);

outcome<approve_tools> read_approval(std::string_view body, server_reference server);
outcome<audit_query> read_audit_query(const boost::urls::params_view& parameters);

/// A remote server's own registration, or its renewal.
outcome<import_servers> read_registration(std::string_view body, const std::string& name,
                                          const verified_caller& caller);

/// Without its digest.
outcome<manage_logins> read_secrets(std::string_view body, server_reference server);

outcome<token_record> read_token(std::string_view body);

/// The inverse of what `read_addition` does, and of each server in `read_import`.
boost::json::object write_server(const server_entry& entry);

} // namespace fleetgate::rest
