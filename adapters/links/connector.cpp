#include "adapters/links/connector.hpp"

#include "adapters/links/http_link.hpp"
#include "adapters/links/launcher_check.hpp"
#include "adapters/links/process_link.hpp"
#include "messages/actor.hpp"
#include "messages/user_secrets.hpp"

namespace fleetgate {
namespace {

class connector : public actor<connector, connector_handle> {
public:
  connector(birth origin, io_context& io, const std::vector<std::string>& private_paths,
            oauth::login_desk& logins)
    : actor(origin), io_(io), private_files_(std::make_shared<private_files>(private_paths)),
      http_client_(std::make_shared<http::client>(io)), logins_(logins) {}

  void on(open_link order) {
    auto user = oauth::takes_logins(*order.server)
                    ? logins_.accounts().account_of(order.server, order.principal)
                    : nullptr;
    credentials_used used;
    if (user && !add_secrets(order, *user, used))
      logins_.offer_link(user, [child = order.child](failure problem) {
        tell(child, link_closed{.refusal = std::move(problem)});
      });
    else if (std::holds_alternative<remote_launch>(order.server->entry.how))
      open_http_link(home(), http_client_, order, logins_, std::move(user));
    else
      open_process_link(home(), io_, std::move(order), private_files_, used.values);
  }

  void on(const check_launcher& order) {
    check_launch_of(io_, order.report.server, [order](std::optional<failure> problem) {
      auto report = order.report;
      report.launcher = std::move(problem);
      tell(order.from, control_reply{std::move(report)});
    });
  }

private:
  /// Returns whether the user has stored all that the server takes.
  static bool add_secrets(open_link& order, const oauth::account& user, credentials_used& used) {
    const auto& stored = user.held.secrets;
    for (const auto& name : user_secrets::names_in(order.server->entry.how)) {
      if (!stored.contains(name))
        return false;
      used.values.push_back(stored.at(name));
    }
    if (used.values.empty())
      return true;
    auto personal = *order.server;
    personal.entry.how = user_secrets::fill(std::move(personal.entry.how), stored);
    order.server = std::make_shared<const registration>(std::move(personal));
    tell(order.child, used);
    return true;
  }

  io_context& io_;
  std::shared_ptr<const private_files> private_files_;
  std::shared_ptr<http::client> http_client_;
  oauth::login_desk& logins_;
};

} // namespace

connector_handle spawn_connector(loop& home, io_context& io,
                                 const std::vector<std::string>& private_paths,
                                 oauth::login_desk& logins) {
  return spawn<connector>(home, io, private_paths, logins);
}

} // namespace fleetgate
