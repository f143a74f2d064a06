#pragma once

#include "messages/access.hpp"
#include "messages/control_messages.hpp"

/// Who may change a widget, and which tool it stands for.
namespace fleetgate::widgets {

void import(snapshot& draft, const import_servers& order, std::vector<import_outcome>& outcomes);
control_report change(snapshot& draft, const change_widget& order);

/// Those that this caller sees, each with its tool among those that the caller may use.
control_report report(const report_widgets& order, const snapshot_ptr& catalog,
                      const access& rights, const std::string& principal);

} // namespace fleetgate::widgets
