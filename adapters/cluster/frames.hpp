#pragma once

#include "messages/child_messages.hpp"
#include "messages/plain.hpp"

#include <boost/endian/conversion.hpp>
#include <boost/mp11.hpp>

#include <array>
#include <optional>
#include <stdexcept>
#include <variant>

/// What passes between a session on one node and a child on another. A frame is its size, its place
/// in its variant, and its members in their order. So a change to any of these types needs a new
/// `tunnel_path`.
namespace fleetgate::cluster {

inline constexpr std::string_view tunnel_path = "/cluster/child/1";
inline constexpr std::string_view tunnel_opening =
    "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: fleetgate-child\r\n\r\n";

/// The body of the request that opens a tunnel.
struct child_wanted {
  std::string server;
  std::string principal;
  std::string standing;
  workspace place;
  std::string nonce;
  std::uint64_t generation = 0;
  /// The node that asks.
  std::string node;
};
BOOST_DESCRIBE_STRUCT(child_wanted, (),
                      (server, principal, standing, place, nonce, generation, node))

struct heartbeat {};
BOOST_DESCRIBE_STRUCT(heartbeat, (), ())

using to_child = std::variant<heartbeat, start_call, cancel_call, answer_server, end_subscription,
                              session_left, start_early>;
using from_child = std::variant<heartbeat, child_granted, child_refused, call_answered,
                                call_progressed, call_failed, call_needs_roots, server_asked,
                                server_noticed, lists_settled, child_idle, child_faulted>;

namespace frames {

using word = std::array<unsigned char, sizeof(std::uint64_t)>;

/// Each side puts in its own.
template <class Value>
concept handle = std::same_as<Value, session_handle> || std::same_as<Value, child_handle>;

template <class Value>
concept number = std::integral<Value> || std::is_enum_v<Value>;

template <class Value>
concept list = std::same_as<Value, std::vector<typename Value::value_type>>;

template <class Value>
concept maybe = std::same_as<Value, std::optional<typename Value::value_type>>;

template <class Value>
using members = boost::describe::describe_members<Value, boost::describe::mod_public>;

template <class Value>
void write(splice& out, const Value& value) {
  if constexpr (number<Value>) {
    word digits{};
    boost::endian::store_little_u64(digits.data(), static_cast<std::uint64_t>(value));
    out << std::string_view{reinterpret_cast<const char*>(digits.data()), digits.size()};
  } else if constexpr (std::same_as<Value, std::string> || std::same_as<Value, bytes>) {
    write(out, value.size());
    out << value;
  } else if constexpr (std::same_as<Value, rpc_message_ptr>) {
    write(out, bytes{value, value->text()});
  } else if constexpr (list<Value>) {
    write(out, value.size());
    for (const auto& element : value)
      write(out, element);
  } else if constexpr (maybe<Value>) {
    write(out, value.has_value());
    if (value)
      write(out, *value);
  } else if constexpr (!handle<Value>) {
    boost::mp11::mp_for_each<members<Value>>(
        [&](auto member) { write(out, value.*member.pointer); });
  }
}

/// Throws on text that `write` did not make.
class reader {
public:
  reader(std::string_view text, session_handle session, child_handle child)
    : rest_(text), session_(std::move(session)), child_(std::move(child)) {}

  template <class Value>
  Value read() {
    if constexpr (number<Value>) {
      return static_cast<Value>(boost::endian::load_little_u64(
          reinterpret_cast<const unsigned char*>(take(sizeof(word)).data())));
    } else if constexpr (std::same_as<Value, std::string> || std::same_as<Value, bytes>) {
      return Value{std::string{take(read<std::size_t>())}};
    } else if constexpr (std::same_as<Value, rpc_message_ptr>) {
      auto parsed = rpc_message::parse(read<std::string>());
      if (!parsed)
        throw std::runtime_error{"another node has sent a malformed message"};
      return std::move(*parsed);
    } else if constexpr (list<Value>) {
      Value elements;
      for (auto left = read<std::size_t>(); left > 0; --left)
        elements.push_back(read<typename Value::value_type>());
      return elements;
    } else if constexpr (maybe<Value>) {
      return read<bool>() ? Value{read<typename Value::value_type>()} : std::nullopt;
    } else if constexpr (handle<Value>) {
      return std::get<Value>(std::tuple{session_, child_});
    } else {
      Value value;
      boost::mp11::mp_for_each<members<Value>>([&](auto member) {
        value.*member.pointer = read<std::remove_cvref_t<decltype(value.*member.pointer)>>();
      });
      return value;
    }
  }

  template <class Variant>
  Variant read_one_of() {
    const auto index = read<std::size_t>();
    if (index >= std::variant_size_v<Variant>)
      throw std::runtime_error{"another node has sent an unknown frame"};
    return boost::mp11::mp_with_index<std::variant_size_v<Variant>>(index, [&](auto place) {
      return Variant{read<std::variant_alternative_t<place, Variant>>()};
    });
  }

private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size())
      throw std::runtime_error{"another node has sent a frame that is cut short"};
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view rest_;
  session_handle session_;
  child_handle child_;
};

} // namespace frames
} // namespace fleetgate::cluster
