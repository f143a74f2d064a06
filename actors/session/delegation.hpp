#pragma once

#include "messages/catalog_view.hpp"
#include "messages/meta_tool.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/describe.hpp>

namespace fleetgate {

/// The terms on which `call_tool` or `call_readonly_tool` stands for another tool's call.
struct delegation {
  bool is_read_only = false;
  expected_stamp pin;
};
BOOST_DESCRIBE_STRUCT(delegation, (), (is_read_only, pin))

struct delegated_call {
  /// The request as if the client had called the tool itself. All else in it stays as it was.
  rpc_message_ptr message;
  delegation terms;
};

outcome<delegated_call> unwrap(meta_tool tool, const rpc_message_ptr& request);

/// Why the terms do not allow a call of this tool, if so.
std::optional<failure> breach_of(const delegation& terms, const catalog_view& view,
                                 const route& tool);

} // namespace fleetgate
