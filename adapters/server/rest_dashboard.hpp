#pragma once

#include "adapters/server/rest_call.hpp"

/// The routes that only the dashboard needs.
namespace fleetgate::rest {

rest_plan show_caller(const rest_call& call);
rest_plan make_link(const rest_call& call);
rest_plan sign_out(const rest_call& call);
rest_plan import_upload(const rest_call& call);

rest_plan list_widgets(const rest_call& call);
rest_plan run_widget(const rest_call& call);
rest_plan put_widget(const rest_call& call);
rest_plan delete_widget(const rest_call& call);

} // namespace fleetgate::rest
