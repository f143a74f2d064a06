#pragma once

#include "messages/catalog_view.hpp"
#include "messages/control_messages.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

/// What a session asks of others to serve the meta-tools.
namespace fleetgate {

/// Goes to the supervisor, and from there to the finder. Gets exactly one `tools_found`.
struct search_tools {
  session_handle session;
  std::uint64_t exchange = 0;
  std::string principal;
  catalog_view_ptr view;
  std::string query;
  std::size_t limit = 0;
  /// The view's servers that could not take a call now, by id. The supervisor fills it in.
  std::map<std::string, server_state> unavailable;
};
BOOST_DESCRIBE_STRUCT(search_tools, (),
                      (session, exchange, principal, view, query, limit, unavailable))

struct tools_found {
  std::uint64_t exchange = 0;
  /// The one that was searched.
  catalog_view_ptr view;
  /// Positions among its tools, the best first.
  std::vector<std::size_t> best;
  std::map<std::string, server_state> unavailable;
  /// The query is the name of the first.
  bool is_named = false;
  std::optional<failure> problem;
};
BOOST_DESCRIBE_STRUCT(tools_found, (), (exchange, view, best, unavailable, is_named, problem))

/// Gets a `fleet_shown` or a `call_failed`.
struct show_fleet {
  verified_caller caller;
  session_handle session;
  std::uint64_t exchange = 0;
  /// By id.
  std::set<std::string> servers;
  /// Without it the listings are not filtered for the caller, who must be shown only the states.
  bool is_detailed = false;
};
BOOST_DESCRIBE_STRUCT(show_fleet, (), (caller, session, exchange, servers, is_detailed))

struct fleet_shown {
  std::uint64_t exchange = 0;
  fleet_report fleet;
};
BOOST_DESCRIBE_STRUCT(fleet_shown, (), (exchange, fleet))

} // namespace fleetgate
