#include "actors/session/delegation.hpp"

#include "actors/session/meta_arguments.hpp"
#include "messages/wire/compose.hpp"

namespace fleetgate {

outcome<delegated_call> unwrap(meta_tool tool, const rpc_message_ptr& request) {
  meta_arguments given{tool, *request};
  const auto name = given.required_text("name");
  const auto arguments = given.object("arguments");
  delegation terms{tool == meta_tool::call_read_only,
                   {given.count("catalog_generation"), given.text("snapshot_digest")}};
  if (given.problem())
    return given.problem().value();
  splice out;
  out << R"({"jsonrpc":"2.0","id":)" << request->id() << R"(,"method":"tools/call","params":)";
  {
    compose::object params{out};
    params.member("name") << raw::quote(name);
    params.member("arguments").share(request, arguments.empty() ? "{}" : arguments);
    for (const auto& member : request->members())
      if (!raw::says(member.key, "name") && !raw::says(member.key, "arguments"))
        params.copy(request, member);
  }
  return delegated_call{compose::as_message(out << "}"), std::move(terms)};
}

std::optional<failure> breach_of(const delegation& terms, const catalog_view& view,
                                 const route& tool) {
  const auto* const listed = tool.position ? &view.tools.at(*tool.position) : nullptr;
  if (listed != nullptr && listed->is_for_apps_alone)
    return failure{failure_code::authorization_denied, "This tool is for its server's app alone"};
  if (!terms.is_read_only || (listed != nullptr && declares_read_only(listed->definition.view())))
    return std::nullopt;
  return failure{
      failure_code::authorization_denied,
      "This tool does not declare itself read-only, so it was not called; use call_tool"};
}

} // namespace fleetgate
