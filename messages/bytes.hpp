#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate {

/// Immutable text that shares the buffer it lies in.
class bytes {
public:
  bytes() = default;
  explicit bytes(std::string text);

  /// `part` must lie in memory that `owner` keeps alive.
  template <class Owner>
  bytes(const std::shared_ptr<Owner>& owner, std::string_view part)
    : data_(owner, part.begin()), size_(part.size()) {}

  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// `part` must lie in `view()`.
  [[nodiscard]] bytes slice(std::string_view part) const { return {data_, part}; }

private:
  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
};

/// Appends to a message that is arriving. A large one gets address space in two steps, up to
/// `most_bytes`, which costs no memory until it is used, where doubling would copy it again and
/// again.
void append_arriving(std::string& message, std::string_view piece, std::size_t most_bytes);

/// Text on its way out. What the node writes is copied; a large payload is only referred to, so
/// that it goes from the buffer it was read into straight to the kernel.
class splice {
public:
  splice() = default;
  explicit splice(std::string text) : copied_(std::move(text)) {}

  splice& operator<<(std::string_view text) {
    copied_ += text;
    return *this;
  }
  splice& operator<<(std::unsigned_integral auto number) { return append_number(number); }
  splice& operator<<(const bytes& payload);
  splice& operator<<(const splice& other);

  /// Appends `part`, which lies in memory that `owner` keeps alive.
  template <class Owner>
  splice& share(const std::shared_ptr<Owner>& owner, std::string_view part) {
    return worth_sharing(part) ? *this << bytes{owner, part} : *this << part;
  }

  void reserve(std::size_t copied_bytes) { copied_.reserve(copied_bytes); }
  /// Keeps a small buffer for the next use.
  void clear();

  [[nodiscard]] std::size_t size() const { return copied_.size() + shared_bytes_; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::string str() const;

  /// Calls `visit` with each non-empty run of the text, in order.
  void for_each_piece(std::invocable<std::string_view> auto&& visit) const {
    const std::string_view copied = copied_;
    std::size_t done = 0;
    for (const auto& [offset, payload] : shared_) {
      if (offset > done)
        visit(copied.substr(done, offset - done));
      visit(payload.view());
      done = offset;
    }
    if (done < copied.size())
      visit(copied.substr(done));
  }

private:
  struct shared_payload {
    /// Where in `copied_` it belongs.
    std::size_t offset;
    bytes payload;
  };

  static bool worth_sharing(std::string_view payload);
  splice& append_number(std::uint64_t number);

  std::string copied_;
  std::vector<shared_payload> shared_;
  std::size_t shared_bytes_ = 0;
};

} // namespace fleetgate
