#pragma once

#include "messages/registration.hpp"

#include <optional>
#include <set>
#include <string>

/// `${user:NAME}` in a variable or a header stands for a secret that each user stores.
namespace fleetgate::user_secrets {

std::set<std::string> names_in(const launch& how);

/// `how` with these values in their places. One that is missing leaves nothing.
launch fill(launch how, const secret_map& values);

/// Why an entry cannot have the references that it has, if so.
std::optional<std::string> check(const server_entry& entry);

} // namespace fleetgate::user_secrets
