#include "adapters/links/launcher_check.hpp"

#include "adapters/http/url.hpp"
#include "adapters/links/launch_plan.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace fleetgate {

void check_launch_of(io_context& io, const registration_ptr& server,
                     const std::function<void(std::optional<failure>)>& done) {
  const auto* const remote = std::get_if<remote_launch>(&server->entry.how);
  if (remote == nullptr) {
    const auto problem = std::make_shared<std::optional<failure>>();
    return offload(
        io, [problem, server] { *problem = launcher_fault(server->entry); },
        [problem, done] { done(*problem); });
  }
  auto origin = http::origin_of(boost::urls::parse_uri(remote->url.reveal()).value());
  origin.ca_file = remote->ca_file;
  origin.public_only = remote->public_only;
  dial(io, std::move(origin), [server, done](const outcome<channel_ptr>& stream) {
    if (!stream)
      return done(failure{failure_code::child_unavailable,
                          fmt::format("{} cannot be reached: {}", public_target(server->entry.how),
                                      stream.error().message),
                          true});
    (*stream)->close();
    done(std::nullopt);
  });
}

} // namespace fleetgate
