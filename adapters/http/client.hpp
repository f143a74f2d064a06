#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/io/channel.hpp"
#include "adapters/io/dial.hpp"

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace fleetgate::http {

class pooled_connection;

/// One request, and the reader of its response.
class transfer {
public:
  virtual ~transfer() = default;

  virtual void write_request(splice& out) const = 0;
  virtual void on_head(const head& response) = 0;
  /// With the content coding undone.
  virtual void on_body(std::string_view piece) = 0;
  virtual void on_complete() = 0;
  /// `was_sent` is whether the server may have seen the request.
  virtual void on_failure(const std::string& cause, bool was_sent) = 0;

  /// Closes its connection, and gets no more calls.
  void abort();

  [[nodiscard]] bool is_aborted() const { return aborted_; }

  /// The rest of the response is of no use. The connection is kept only if that rest comes soon.
  void abandon() { abandoned_ = true; }

private:
  friend class client;
  friend class pooled_connection;

  std::weak_ptr<pooled_connection> connection_;
  bool aborted_ = false;
  bool abandoned_ = false;
};

/// Sends each request on a connection of its own, and keeps connections for the next. It never
/// sends a request twice.
class client : public std::enable_shared_from_this<client> {
public:
  explicit client(io_context& io) : io_(io) {}

  [[nodiscard]] io_context& io() const { return io_; }

  void send(const network_origin& target, const std::shared_ptr<transfer>& request);

  /// Drops every connection and its transfer, which would otherwise keep each other and this alive.
  void close();

private:
  friend class pooled_connection;

  void park(const network_origin& target, std::shared_ptr<pooled_connection> connection);
  /// Closes the connections that have been idle too long to use.
  void sweep();

  io_context& io_;
  bool sweep_is_planned_ = false;
  std::set<pooled_connection*> open_;
  /// The most recently used come last.
  std::map<network_origin, std::vector<std::shared_ptr<pooled_connection>>> idle_;
};

} // namespace fleetgate::http
