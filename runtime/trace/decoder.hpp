#pragma once

#include "adapters/server/authenticator.hpp"
#include "runtime/trace/stage.hpp"
#include "runtime/trace/vocabulary.hpp"

#include <boost/json.hpp>

#include <functional>
#include <stdexcept>

namespace fleetgate::trace {

/// A value for `decoder` to fill in.
template <class Value>
Value unfilled() {
  if constexpr (std::same_as<Value, verified_caller>) {
    return authenticator{secret{}, true}.verify("").caller.value();
  } else if constexpr (std::same_as<Value, handshake>) {
    return {0, false};
  } else if constexpr (std::same_as<Value, list_reader>) {
    return {{}, {}};
  } else if constexpr (mp11::mp_contains<
                           mp11::mp_list<audience, show_fleet, graph_asked, open_feed>,
                           Value>::value) {
    return {unfilled<verified_caller>()};
  } else if constexpr (mp11::mp_contains<mp11::mp_list<read_past, past_read, waiting_reader>,
                                         Value>::value) {
    return {unfilled<graph_asked>()};
  } else if constexpr (std::same_as<Value, need_child>) {
    return {.who = unfilled<audience>()};
  } else if constexpr (mp11::mp_contains<mp11::mp_list<need_view, open_session, session_state>,
                                         Value>::value) {
    return {unfilled<audience>()};
  } else if constexpr (mp11::mp_contains<
                           mp11::mp_list<waiting_need, member_needs_child, reach_child>,
                           Value>::value) {
    return {unfilled<need_child>()};
  } else {
    return Value{};
  }
}

template <class Value>
inline constexpr bool is_text =
    mp11::mp_contains<mp11::mp_list<std::string, bytes, splice, secret, rpc_message_ptr>,
                      Value>::value;

/// Reads what `encoder` wrote. It throws if the JSON has another form.
class decoder {
public:
  /// Gives the actor that stands in for the one with this id.
  using handle_source = std::function<caf::actor(std::uint64_t)>;

  decoder(const shared_table& shared, const aliases& names, handle_source handles)
    : shared_(shared), names_(names), handles_(std::move(handles)) {}

  template <class Value>
  Value decode(const boost::json::value& source) {
    auto value = unfilled<Value>();
    read(source, value);
    return value;
  }

private:
  using json_value = boost::json::value;

  [[nodiscard]] std::string text(const json_value& source) const {
    return names_.restore(std::string{source.as_string()});
  }

  void read(const json_value& source, std::string& value) const { value = text(source); }
  void read(const json_value& source, bytes& value) const { value = bytes{text(source)}; }
  void read(const json_value& source, splice& value) const { value = splice{text(source)}; }
  void read(const json_value& source, secret& value) const { value = secret{text(source)}; }
  static void read(const json_value& source, bool& value) { value = source.as_bool(); }

  static void read(const json_value& source, milliseconds& value) {
    value = milliseconds{source.as_int64()};
  }

  static void read(const json_value& source, time_point& value) {
    value = source == "never" ? never : time_point{time_point::duration{source.as_int64()}};
  }

  void read(const json_value& source, rpc_message_ptr& value) const {
    if (source.is_null())
      return;
    auto parsed = rpc_message::parse(text(source));
    if (!parsed)
      throw std::invalid_argument{"a message is not valid: " + parsed.error().reason};
    value = std::move(*parsed);
  }

  template <class Value>
    requires(!is_text<Value>)
  void read(const json_value& source, Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      value = source.to_number<Value>();
    } else if constexpr (std::is_enum_v<Value>) {
      if (!boost::describe::enum_from_string(source.as_string().c_str(), value))
        refuse(source.as_string());
    } else if constexpr (is_a<Value, caf::typed_actor>) {
      if (!source.is_null())
        value = caf::actor_cast<Value>(handles_(source.to_number<std::uint64_t>()));
    } else if constexpr (is_a<Value, std::optional>) {
      if (!source.is_null())
        value.emplace(decode<typename Value::value_type>(source));
    } else if constexpr (is_a<Value, std::shared_ptr>) {
      if (!source.is_null())
        read_shared(source.at("shared").to_number<std::uint64_t>(), value);
    } else if constexpr (is_a<Value, std::pair>) {
      read(source.at(0), value.first);
      read(source.at(1), value.second);
    } else if constexpr (is_a<Value, std::variant>) {
      read_variant(source.as_object(), value);
    } else if constexpr (std::ranges::range<Value>) {
      read_range(source.as_array(), value);
    } else {
      mp11::mp_for_each<members_of<Value>>([&](auto member) {
        auto& part = value.*member.pointer;
        constexpr bool is_needed = is_a<std::remove_cvref_t<decltype(part)>, std::shared_ptr>;
        // What is empty has been left out, whatever its default.
        if constexpr (requires { part.clear(); })
          part.clear();
        if (const auto* const found = find_member(source, member.name, is_needed))
          read(*found, part);
      });
    }
  }

  [[noreturn]] static void refuse(std::string_view name) {
    throw std::invalid_argument{"\"" + std::string{name} + "\" is not known here"};
  }

  static const json_value* find_member(const json_value& source, std::string_view name,
                                       bool is_needed) {
    name = name.substr(0, name.find_last_not_of('_') + 1);
    const auto* const found = source.as_object().if_contains(name);
    if (found == nullptr && is_needed)
      throw std::invalid_argument{"\"" + std::string{name} + "\" is missing"};
    return found;
  }

  template <class... Values>
  void read_variant(const boost::json::object& source, std::variant<Values...>& value) {
    const auto read_if = [&]<class Value>(std::type_identity<Value>) {
      const auto* const held = source.if_contains(name_of<Value>());
      if (held != nullptr)
        value = decode<Value>(*held);
      return held != nullptr;
    };
    if (!(read_if(std::type_identity<Values>{}) || ...))
      refuse(source.empty() ? "" : source.begin()->key());
  }

  template <class Range>
  void read_range(const boost::json::array& source, Range& range) {
    for (std::size_t index = 0; index < source.size(); ++index) {
      if constexpr (requires { typename Range::mapped_type; })
        range.emplace(decode<typename Range::key_type>(source[index].at(0)),
                      decode<typename Range::mapped_type>(source[index].at(1)));
      else if constexpr (requires { range.clear(); })
        range.insert(range.end(), decode<typename Range::value_type>(source[index]));
      else
        read(source[index], range.at(index));
    }
  }

  template <class Value>
  void read_shared(std::uint64_t number, std::shared_ptr<const Value>& value) {
    auto& made = made_[number];
    if (!made.has_value())
      made = std::make_shared<const Value>(decode<Value>(shared_.at(number)));
    value = std::any_cast<std::shared_ptr<const Value>>(made);
  }

  const shared_table& shared_;
  const aliases& names_;
  handle_source handles_;
  std::map<std::uint64_t, std::any> made_;
};

} // namespace fleetgate::trace
