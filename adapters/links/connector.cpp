#include "adapters/links/connector.hpp"

#include "adapters/links/http_link.hpp"
#include "adapters/links/process_link.hpp"
#include "messages/actor.hpp"

namespace fleetgate {
namespace {

class connector : public actor<connector, connector_handle> {
public:
  connector(birth origin, io_context& io, const std::vector<std::string>& private_paths)
    : actor(origin), io_(io), private_files_(std::make_shared<private_files>(private_paths)),
      http_client_(std::make_shared<http::client>(io)) {}

  void on(open_link order) {
    if (std::holds_alternative<remote_launch>(order.server->entry.how))
      open_http_link(home(), http_client_, order);
    else
      open_process_link(home(), io_, std::move(order), private_files_);
  }

private:
  io_context& io_;
  std::shared_ptr<const private_files> private_files_;
  std::shared_ptr<http::client> http_client_;
};

} // namespace

connector_handle spawn_connector(loop& home, io_context& io,
                                 std::vector<std::string> private_paths) {
  return spawn<connector>(home, io, std::move(private_paths));
}

} // namespace fleetgate
