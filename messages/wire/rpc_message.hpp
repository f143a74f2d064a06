#pragma once

#include "messages/wire/protocol.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/container/small_vector.hpp>
#include <boost/system/result.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate {

class rpc_message;
using rpc_message_ptr = std::shared_ptr<const rpc_message>;

/// Why a text is no JSON-RPC message that the node will pass on.
struct bad_message {
  int code = rpc_code::parse_error;
  std::string reason;
  /// The message's id, if the reader came that far.
  std::string id;
  /// Whether it had a `result` or an `error`.
  bool is_answer = false;
};

/// A checked JSON-RPC message. The envelope is read; all else stays as it was written, except that
/// line breaks between tokens have become spaces, so that any part fits a line of stdio or SSE.
class rpc_message {
public:
  enum class type : std::uint8_t { request, notification, result, error };

  /// The one grammar check, for both directions and all transports.
  static boost::system::result<rpc_message_ptr, bad_message> parse(std::string text);

  /// Use `parse`. The spans point into the object, so it cannot be copied or moved.
  explicit rpc_message(std::string text) : text_(std::move(text)) {}
  rpc_message(const rpc_message&) = delete;
  rpc_message& operator=(const rpc_message&) = delete;

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] type kind() const { return kind_; }
  [[nodiscard]] bool is_request() const { return kind_ == type::request; }
  [[nodiscard]] bool is_answer() const { return kind_ == type::result || kind_ == type::error; }

  /// Empty for a notification, and for an error that names no request.
  [[nodiscard]] std::string_view id() const { return id_; }
  [[nodiscard]] rpc_method method() const { return method_; }
  /// The method as a JSON string.
  [[nodiscard]] std::string_view method_value() const { return method_value_; }

  /// The object under `params`, `result` or `error`. Empty if a request has no `params`.
  [[nodiscard]] std::string_view body() const { return body_; }
  [[nodiscard]] std::span<const raw::member> members() const {
    return {members_.data(), members_.size()};
  }
  [[nodiscard, gnu::always_inline]] std::string_view get(std::string_view name) const {
    return raw::find(members(), name);
  }

  /// The members of the body's `_meta`.
  [[nodiscard]] std::span<const raw::member> meta() const { return {meta_.data(), meta_.size()}; }
  [[nodiscard]] std::string_view get_meta(std::string_view name) const {
    return raw::find(meta(), name);
  }

  /// Whether a request names its own protocol version, in place of a handshake.
  [[nodiscard]] bool is_modern() const { return !get_meta(meta_key::version).empty(); }

  /// Whether it has a member "uri" at any depth. Without one, a result's content is not read again.
  [[nodiscard]] bool has_uri() const { return has_uri_; }

  /// The code of an error, or 0.
  [[nodiscard]] int error_code() const;

private:
  class parser;
  using member_list = boost::container::small_vector<raw::member, 4>;

  std::string text_;
  std::string_view id_;
  std::string_view method_value_;
  std::string_view body_;
  member_list members_;
  member_list meta_;
  type kind_ = type::request;
  rpc_method method_ = rpc_method::other;
  bool has_uri_ = false;
};

/// The texts of a batch's messages, not yet checked. Nothing if `text` is no batch within limits.
std::vector<std::string> split_batch(std::string_view text);

using parsed_message = boost::system::result<rpc_message_ptr, bad_message>;

/// Calls `visit` with the one message in `text`, or with each of a batch.
void for_each_message(std::string text, std::invocable<parsed_message> auto&& visit) {
  auto batch = split_batch(text);
  if (batch.empty())
    return visit(rpc_message::parse(std::move(text)));
  for (auto& part : batch)
    visit(rpc_message::parse(std::move(part)));
}

} // namespace fleetgate
