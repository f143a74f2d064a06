#pragma once

#include "adapters/cluster/membership.hpp"
#include "adapters/http/client.hpp"
#include "adapters/server/forwarding.hpp"
#include "adapters/server/response.hpp"

namespace fleetgate {

/// Passes a request on to another node, and that node's response back as it comes. It must be
/// aborted before `reply` ends.
class relay final : public http::transfer {
public:
  enum class event : std::uint8_t {
    /// More of the response has been written, or its end.
    wrote,
    /// The other node has done nothing, and nothing has been written.
    undelivered,
    broke_off,
  };

  /// `way` must lead to a member.
  relay(const http::head& request, bytes body, cluster::membership& cluster, const detour& way,
        response& reply, std::function<void(event)> on_event);

  [[nodiscard]] const std::string& mark() const { return mark_; }

  void write_request(splice& out) const override { out << head_.reveal() << body_; }
  void on_head(const http::head& answer) override;
  void on_body(std::string_view piece) override;
  void on_complete() override;
  void on_failure(const std::string& cause, bool was_sent) override;

private:
  secret head_;
  bytes body_;
  cluster::membership& cluster_;
  std::string mark_;
  response& reply_;
  std::function<void(event)> on_event_;
};

} // namespace fleetgate
