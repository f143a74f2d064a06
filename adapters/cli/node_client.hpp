#pragma once

#include "adapters/system/data_directory.hpp"
#include "adapters/system/descriptor.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

#include <boost/json/value.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate {

/// How a command reaches the node: REST over the data directory's socket. Every call blocks.
class node_client {
public:
  explicit node_client(data_directory files);

  [[nodiscard]] const data_directory& files() const { return files_; }
  [[nodiscard]] bool is_running() const;

  /// Starts a node in the background unless one runs. Of many who try at once, one starts it.
  [[nodiscard]] std::optional<failure> ensure_running() const;

  /// Whether the node, if there was one, has let go of the data directory in time.
  [[nodiscard]] bool wait_until_stopped() const;

  struct request {
    std::string_view method;
    /// The segments after `/api`, not yet encoded.
    std::vector<std::string> path;
    std::string body;
    std::vector<std::pair<std::string, std::string>> query;
    /// How long to wait for the answer to begin. Nothing for ever.
    std::optional<milliseconds> patience;
    /// Further lines of the head, each with its end.
    std::string headers;
  };

  /// The body of a successful response, as it was written.
  [[nodiscard]] outcome<std::string> fetch(const request& wanted) const;

  /// The same for a report of the node's own.
  [[nodiscard]] outcome<boost::json::value> fetch_json(const request& wanted) const;

  /// Takes a successful response as it comes. A failure ends the request.
  class body_reader {
  public:
    virtual std::optional<failure> on_begin(const descriptor& /*socket*/) { return std::nullopt; }
    virtual std::optional<failure> on_piece(std::string_view piece) = 0;

  protected:
    ~body_reader() = default;
  };

  [[nodiscard]] std::optional<failure> stream(const request& wanted, body_reader& reader) const;

  /// Gives each report of an event stream to `take`. Returns why the stream has ended.
  [[nodiscard]] failure follow(const request& wanted,
                               const std::function<void(const boost::json::value&)>& take) const;

  /// Each is empty unless the command line has it.
  struct session_options {
    std::string profile;
    std::string tools;
  };

  /// A connection that carries MCP lines for a session in the current directory.
  [[nodiscard]] outcome<descriptor> attach(const session_options& options) const;

  /// The same, but it starts a node if need be, and waits out one that is stopping.
  [[nodiscard]] outcome<descriptor> start_and_attach(const session_options& options) const;

private:
  [[nodiscard]] std::optional<failure> exchange_on(descriptor& socket, const request& wanted,
                                                   body_reader& reader) const;

  data_directory files_;
  /// The command's own, or empty if it has been deleted.
  std::string directory_;
};

} // namespace fleetgate
