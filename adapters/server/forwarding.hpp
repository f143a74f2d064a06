#pragma once

#include "adapters/server/admission.hpp"

#include <string>
#include <vector>

/// Which node of a cluster a request must go to: the one whose mark is in the id that it brings.
namespace fleetgate {

struct detour {
  /// Of the node. It may be this one's, or nobody's.
  std::string mark;
  /// For a login link, who is signed in at the browser, if this node has been able to tell.
  std::optional<std::string> visitor;
};

inline constexpr std::string_view visitor_header = "Fleetgate-Visitor";

/// Null unless another node has signed this browser in.
const cluster::member* keeper_of_sign_in(const http::head& request, const gate& node);

/// The nodes to try in turn, before this one answers as it would for an id that it does not know.
/// `caller` is null for an endpoint that needs no token, and for the owner's socket.
std::vector<detour> detours_for(const http::head& request, endpoint target, const std::string& body,
                                const verified_caller* caller, gate& node);

/// The same for the retry of a parked call, which shows only once the body has been read.
std::vector<detour> detours_for(const http::head& request, const rpc_message& message);

/// Who is signed in at the browser. Empty for nobody.
std::string visitor_of(const http::head& request, gate& node);

} // namespace fleetgate
