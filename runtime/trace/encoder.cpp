#include "runtime/trace/encoder.hpp"

#include "runtime/trace/censor.hpp"
#include "runtime/trace/vocabulary.hpp"

#include <boost/json.hpp>

#include <typeindex>
#include <unordered_map>

namespace fleetgate::trace {

namespace json = boost::json;

class encoder::engine {
public:
  engine(aliases names, bool keeps_payloads) : rules(std::move(names), keeps_payloads) {}

  censor rules;
  std::vector<json::object> new_shared;

  struct entry {
    std::string name;
    json::value (*encode)(engine&, const std::any&);
  };

  /// For a message, or for an actor's state under the name of its kind.
  static const entry& entry_for(const std::any& held) {
    static const auto entries = [] {
      std::unordered_map<std::type_index, entry> all;
      for_each_type<all_messages>([&]<class Message>(std::type_identity<Message>) {
        all[typeid(Message)] = {name_of<Message>(), encode_held<Message>};
      });
      for_each_type<actor_kinds>([&]<class Actor>(std::type_identity<Actor>) {
        using state = Actor::state_type;
        all[typeid(state)] = {name_of<Actor>(), encode_held<state>};
      });
      return all;
    }();
    return entries.at(held.type());
  }

  json::value encode(const std::string& text) { return string(rules.text(text)); }
  json::value encode(const bytes& text) { return string(rules.text(std::string{text.view()})); }
  json::value encode(const splice& text) { return string(rules.message(text.str())); }
  json::value encode(const secret& hidden) const { return string(rules.alias(hidden)); }
  static json::value encode(milliseconds length) { return length.count(); }

  json::value encode(const rpc_message_ptr& message) {
    return message ? string(rules.message(message->text())) : json::value();
  }

  static json::value encode(time_point time) {
    return time == never ? json::value("never") : json::value(time.time_since_epoch().count());
  }

  template <class Value>
    requires(!std::same_as<Value, secret>)
  json::value encode(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else if constexpr (std::is_enum_v<Value>) {
      return boost::describe::enum_to_string(value, "");
    } else if constexpr (is_a<Value, caf::typed_actor>) {
      return value ? json::value(value.id()) : json::value();
    } else if constexpr (is_a<Value, std::optional>) {
      return value ? encode(*value) : json::value();
    } else if constexpr (is_a<Value, std::shared_ptr>) {
      return value ? encode_shared(value) : json::value();
    } else if constexpr (is_a<Value, std::pair>) {
      json::array both(2);
      both[0] = encode(value.first);
      both[1] = encode(value.second);
      return both;
    } else if constexpr (is_a<Value, std::variant>) {
      return std::visit([this](const auto& held) { return this->encode_named(held); }, value);
    } else if constexpr (std::ranges::range<Value>) {
      return encode_range(value);
    } else if constexpr (requires(Value& copy) { rules.edit(copy); }) {
      auto copy = value;
      rules.edit(copy);
      return encode_members(copy);
    } else {
      return encode_members(value);
    }
  }

private:
  struct shared_value {
    /// All are made by `make_shared`, so this keeps the address from being used again.
    std::weak_ptr<const void> value;
    std::uint64_t number = 0;
  };

  template <class Value>
  static json::value encode_held(engine& self, const std::any& held) {
    return self.encode(std::any_cast<const Value&>(held));
  }

  static json::value string(std::string_view text) { return json::string{text}; }

  template <class Value>
  json::value encode_named(const Value& value) {
    json::object named;
    named[name_of<Value>()] = encode(value);
    return named;
  }

  template <class Range>
  json::value encode_range(const Range& range) {
    json::array elements;
    for (const auto& element : range)
      elements.push_back(encode(element));
    if constexpr (is_a<Range, std::unordered_map>)
      sort_by_key(elements);
    return elements;
  }

  static void sort_by_key(json::array& pairs) {
    std::ranges::sort(pairs, {}, [](const json::value& pair) {
      return std::string_view{pair.at(0).as_string()};
    });
  }

  template <class Value>
  json::value encode_members(const Value& value) {
    if constexpr (requires { rules.learn_from(value); })
      rules.learn_from(value);
    json::object members;
    mp11::mp_for_each<members_of<Value>>([&](auto member) {
      const auto& part = value.*member.pointer;
      using part_type = std::remove_cvref_t<decltype(part)>;
      add_member(members, member.name, encode(part),
                 is_a<part_type, std::shared_ptr> ||
                     (is_a<part_type, std::optional> && has_value(part)));
    });
    return members;
  }

  static bool has_value(const auto& part) {
    if constexpr (requires { part.has_value(); })
      return part.has_value();
    return false;
  }

  /// Leaves out what is empty, which is most of a state.
  static void add_member(json::object& members, std::string_view name, json::value part,
                         bool is_needed) {
    const bool is_empty = part.is_null() || (part.is_string() && part.get_string().empty()) ||
                          (part.is_array() && part.get_array().empty());
    if (is_needed || !is_empty)
      members.emplace(name.substr(0, name.find_last_not_of('_') + 1), std::move(part));
  }

  template <class Value>
  json::value encode_shared(const std::shared_ptr<const Value>& pointer) {
    if (!shared_.contains(pointer.get()))
      add_shared(pointer, encode(*pointer));
    return json::object{{"shared", shared_.at(pointer.get()).number}};
  }

  void add_shared(const std::shared_ptr<const void>& pointer, json::value value) {
    if (shared_.size() >= next_sweep_) {
      std::erase_if(shared_, [](const auto& known) { return known.second.value.expired(); });
      next_sweep_ = (2 * shared_.size()) + 1;
    }
    shared_[pointer.get()] = {pointer, ++last_shared_};
    new_shared.emplace_back(json::object{{"shared", last_shared_}})["value"] = std::move(value);
  }

  std::unordered_map<const void*, shared_value> shared_;
  std::uint64_t last_shared_ = 0;
  std::size_t next_sweep_ = 0;
};

encoder::encoder(aliases names, bool keeps_payloads)
  : engine_(std::make_unique<engine>(std::move(names), keeps_payloads)) {}

encoder::~encoder() = default;

aliases& encoder::names() {
  return engine_->rules.names();
}

bool encoder::has_changed_definitions() const {
  return engine_->rules.has_changed_definitions();
}

void encoder::introduce(const snapshot_ptr& catalog) {
  engine_->encode(catalog);
}

json::object encoder::actor(std::uint64_t id, const std::any& state) {
  const auto& [kind, encode] = engine::entry_for(state);
  json::object described{{"actor", id}, {"kind", kind}};
  described["state"] = encode(*engine_, state);
  return described;
}

json::object encoder::message(const std::any& held) {
  const auto& [name, encode] = engine::entry_for(held);
  json::object named;
  named[name] = encode(*engine_, held);
  return named;
}

json::object encoder::effects(const step& taken) {
  json::array sent;
  for (const auto& [receiver, held] : taken.sent)
    sent.emplace_back(message(held)).get_object()["to"] = receiver;
  json::array spawned;
  for (const auto& [id, state] : taken.spawned)
    spawned.push_back(actor(id, state));

  json::object all;
  if (!sent.empty())
    all["sent"] = std::move(sent);
  if (!spawned.empty())
    all["spawned"] = std::move(spawned);
  if (taken.wake_by != never)
    all["wake_by"] = engine::encode(taken.wake_by);
  if (taken.fault)
    all["fault"] = engine_->encode(*taken.fault);
  return all;
}

std::vector<json::object> encoder::take_shared() {
  return std::exchange(engine_->new_shared, {});
}

} // namespace fleetgate::trace
