#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate::http {

/// The start line and headers of a request or a response.
class head {
public:
  std::string method;
  std::string target;
  int status = 0;
  bool is_http_1_1 = true;
  bool keep_alive = true;
  std::optional<std::uint64_t> content_length;

  /// The first header of this name, or nothing.
  [[nodiscard]] std::string_view get(std::string_view name) const;

  /// All headers of this name, as one list.
  [[nodiscard]] std::string get_all(std::string_view name) const;

  /// Whether `Content-Type` is this type, with any parameters.
  [[nodiscard]] bool has_content_type(std::string_view type) const;

  /// Each header whose name begins with `prefix`: the rest of its name, and its value.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::string_view>>
  all_after(std::string_view prefix) const;

  void add(std::string_view name, std::string_view value);
  void clear_fields();

private:
  struct field {
    std::size_t offset;
    std::size_t name_size;
    std::size_t value_size;
  };

  // One buffer for all, which the next message on the connection uses again.
  std::string text_;
  std::vector<field> fields_;
};

/// Parses the HTTP/1.1 messages of one connection, one at a time.
class parser {
public:
  enum class reading : std::uint8_t { requests, responses };

  class events {
  public:
    virtual void on_head(const head& parsed) = 0;
    virtual void on_body(std::string_view piece) = 0;
    /// The parser then keeps what follows until `next_message`.
    virtual void on_complete() = 0;
    /// The parser then ignores all input.
    virtual void on_malformed(const std::string& cause, bool is_too_large) = 0;

  protected:
    ~events() = default;
  };

  parser(reading kind, events& listener);
  ~parser();

  void feed(std::string_view data);

  /// The end of the stream, which completes a response that has no length.
  void feed_end();

  /// Goes on after `on_complete`, with what was kept. May be called from inside it.
  void next_message();

  /// Ignores all further input.
  void stop();

  /// The head of the current message, once it has been read.
  [[nodiscard]] const head& current() const { return head_; }
  [[nodiscard]] std::size_t kept_bytes() const { return kept_.size() - kept_used_; }

private:
  class engine;
  template <bool IsRequest>
  class beast_engine;
  enum class stage : std::uint8_t { head, body, complete, stopped };

  std::string_view parse(std::string_view data);

  events& listener_;
  head head_;
  std::unique_ptr<engine> engine_;
  std::string kept_;
  /// Erasing after each of many pipelined messages would take quadratic time.
  std::size_t kept_used_ = 0;
  stage stage_ = stage::head;
  bool feeding_ = false;
};

/// The reason phrase of a status.
std::string_view reason_for(int status);

} // namespace fleetgate::http
