#pragma once

#include "adapters/http/client.hpp"
#include "messages/failure.hpp"
#include "messages/secret.hpp"

#include <boost/json/value.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// etcd's v3 API, through its JSON gateway.
namespace fleetgate::etcd {

struct access {
  /// Each is http:// or https://, a host and a port.
  std::vector<std::string> urls;
  std::string ca_file;
  /// Empty if etcd has no users.
  std::string user;
  secret password;
  /// Begins every key, and is no part of one as this namespace's users see it.
  std::string prefix;
};

struct entry {
  std::string key;
  /// Nothing for one that was deleted.
  std::optional<std::string> value;
  /// Of its last change.
  std::int64_t revision = 0;
  std::int64_t lease = 0;
};

struct entry_list {
  std::vector<entry> entries;
  std::int64_t revision = 0;
};

/// Writes that are made only if one key is as it was last seen.
struct transaction {
  std::string guard;
  /// 0 if it must not exist.
  std::int64_t guard_revision = 0;
  /// One with no value is deleted.
  std::vector<entry> writes;
  /// The keys from the first up to the second are deleted too.
  std::optional<std::pair<std::string, std::string>> deletes;
};

struct verdict {
  bool succeeded = false;
  std::int64_t revision = 0;
  /// The guard, if it has not succeeded.
  entry found;
};

template <class Result>
using handler = std::function<void(outcome<Result>)>;

/// Asks the members in turn until one answers, for `limits::etcd_patience`. So a request can take
/// effect more than once, or after it has failed. A failure is retryable unless etcd would refuse
/// again. No handler is called before the request's method has returned.
class client {
public:
  client(io_context& io, access to);
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  ~client() { connections_->close(); }

  [[nodiscard]] io_context& io() const { return connections_->io(); }

  void get(const std::string& key, handler<entry_list> done);
  void list(const std::string& prefix, handler<entry_list> done);
  void put(const entry& written, handler<std::int64_t> done);
  void commit(const transaction& changes, handler<verdict> done);

  void grant_lease(seconds lifetime, handler<std::int64_t> done);
  /// Gives whether it still exists.
  void renew_lease(std::int64_t lease, handler<bool> done);
  void revoke_lease(std::int64_t lease, std::function<void()> done);

  /// Which member last answered.
  [[nodiscard]] std::size_t member() const { return member_; }
  /// Whether etcd has refused a write for lack of room, and taken no `put` since.
  [[nodiscard]] bool is_full() const { return is_full_; }

  struct watcher {
    std::function<void()> on_open;
    std::function<void(std::vector<entry>)> on_changes;
    /// Gets whether etcd no longer has the changes that were asked for.
    std::function<void(bool is_compacted)> on_end;
  };

  /// At the member that last answered, and with the token that it took. It makes one attempt.
  std::shared_ptr<http::transfer> watch(const std::string& prefix, std::int64_t after,
                                        watcher listener);

private:
  struct request;
  using request_ptr = std::shared_ptr<request>;

  void call(std::string method, const boost::json::object& body, handler<boost::json::value> done);
  void attempt(const request_ptr& open);
  void post(const request_ptr& open, std::string_view method, secret body,
            std::function<void(boost::json::value)> on_success);
  void retry(const request_ptr& open, std::size_t member, std::string cause);
  void list_from(const std::string& start, const std::string& end, entry_list found,
                 handler<entry_list> done);
  [[nodiscard]] std::string encode_key(std::string_view key) const;
  [[nodiscard]] boost::json::object encode_put(const entry& written) const;
  [[nodiscard]] entry_list decode_range(const boost::json::value& answer) const;

  access to_;
  std::shared_ptr<http::client> connections_;
  std::size_t member_ = 0;
  secret token_;
  bool is_full_ = false;
};

} // namespace fleetgate::etcd
