#include "adapters/links/http_link.hpp"

#include "adapters/links/mcp_transfer.hpp"
#include "messages/actor.hpp"

namespace fleetgate {
namespace {

class http_link : public actor<http_link, link_handle> {
public:
  http_link(birth origin, upstream_session_ptr session)
    : actor(origin), session_(std::move(session)) {}

  void on(start_up /*order*/) { tell(session_->child, link_opened{self()}); }

  void on(to_server order) {
    if (!session_->child)
      return;
    if (order.method == rpc_method::initialize || order.method == rpc_method::discover)
      session_->id.clear();
    session_->version = order.version;
    begin_transfer(session_, "POST", std::move(order));
  }

  void on(const open_server_stream& order) {
    if (session_->child && session_->message_endpoint)
      tell(session_->child, transfer_accepted{order.transfer});
    else if (session_->child)
      begin_transfer(session_, "GET",
                     {.transfer = order.transfer, .is_request = false, .version = order.version});
  }

  void on(abort_transfer order) { session_->abort(order.transfer); }

  void on(close_link /*order*/) {
    session_->abort_all();
    if (!session_->id.empty())
      begin_transfer(session_, "DELETE", {.is_request = false, .version = session_->version});
    give_up_at_ = now() + limits::process_exit_wait;
    on(wake_up{});
  }

  /// Waits a little for the DELETE, since the node may be about to exit.
  void on(wake_up /*notice*/) {
    constexpr milliseconds poll_pause{10};
    if (!session_->transfers.empty() && now() < give_up_at_)
      wake_by(now() + poll_pause);
    else
      session_->close("was closed");
  }

private:
  upstream_session_ptr session_;
  time_point give_up_at_;
};

} // namespace

void open_http_link(loop& home, std::shared_ptr<http::client> client, const open_link& order,
                    oauth::login_desk& logins, oauth::account_ptr user) {
  spawn<http_link>(home, std::make_shared<upstream_session>(upstream_session{
                             remote_endpoint{std::get<remote_launch>(order.server->entry.how)},
                             std::move(client), order.child, logins, std::move(user)}));
}

} // namespace fleetgate
