#include "messages/failure.hpp"

#include "messages/own_json.hpp"

#include <boost/json.hpp>

#include <algorithm>

namespace fleetgate {

std::string to_string(failure_code code) {
  std::string name = boost::describe::enum_to_string(code, "");
  std::ranges::replace(name, '_', '-');
  return name;
}

boost::json::object to_json(const failure& problem) {
  boost::json::object members{{"code", to_string(problem.code)},
                              {"message", problem.message},
                              {"retryable", problem.retryable},
                              {"delivered", problem.delivered}};
  if (!problem.login_url.empty())
    members["login_url"] = problem.login_url;
  return members;
}

std::optional<failure> failure_from_json(const boost::json::value& value) {
  const auto member = [&](std::string_view pointer) {
    boost::json::error_code missing;
    const auto* found = value.find_pointer(pointer, missing);
    return found != nullptr ? *found : boost::json::value{};
  };
  const auto code = member("/code");
  const auto message = member("/message");
  if (!code.is_string() || !message.is_string())
    return std::nullopt;
  std::string name{code.get_string()};
  std::ranges::replace(name, '-', '_');
  failure problem{.message = std::string{message.get_string()},
                  .retryable = member("/retryable") == true,
                  .delivered = member("/delivered") == true,
                  .login_url = string_member(value, "login_url")};
  if (!boost::describe::enum_from_string(name.c_str(), problem.code))
    return std::nullopt;
  return problem;
}

} // namespace fleetgate
