#pragma once

#include "adapters/server/rest_call.hpp"

/// The routes that go through a session, like any client's request.
namespace fleetgate::rest {

rest_plan list_tools(const rest_call& call);
rest_plan call_tool(const rest_call& call);
rest_plan list_resources(const rest_call& call);
rest_plan list_templates(const rest_call& call);
rest_plan list_prompts(const rest_call& call);
rest_plan get_prompt(const rest_call& call);

/// A widget's call, which the session refuses unless it is allowed or its tool is read-only.
outcome<intent::converse> call_for(const widget_status& card, const std::string& directory);

} // namespace fleetgate::rest
