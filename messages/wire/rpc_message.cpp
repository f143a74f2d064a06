#include "messages/wire/rpc_message.hpp"

#include "messages/text.hpp"
#include "messages/wire/json_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace fleetgate {
namespace {

using namespace std::string_view_literals;

// The members on which the node acts. It and the server must read the same request from them.
constexpr std::array envelope_names{"jsonrpc"sv, "id"sv,     "method"sv,
                                    "params"sv,  "result"sv, "error"sv};
constexpr std::array params_names{"name"sv,         "uri"sv,   "ref"sv,
                                  "arguments"sv,    "_meta"sv, "inputResponses"sv,
                                  "requestState"sv, "taskId"sv};
constexpr std::array reference_names{"type"sv, "name"sv, "uri"sv};
constexpr std::array meta_names{meta_key::progress_token, meta_key::version,
                                meta_key::capabilities};

/// One of `names` that `object` has twice or in another case, on which parsers would disagree.
std::string_view ambiguous_name(std::span<const raw::member> object,
                                std::span<const std::string_view> names) {
  std::uint32_t seen = 0;
  for (const auto& member : object) {
    const auto key = member.key;
    auto found = std::ranges::find(names, key.substr(1, key.size() - 2));
    if (found == names.end()) {
      found = std::ranges::find_if(
          names, [&](std::string_view name) { return raw::might_say(key, name); });
      if (found == names.end())
        continue;
      if (!raw::says(key, *found))
        return *found;
    }
    const auto bit = std::uint32_t{1} << static_cast<std::uint32_t>(found - names.begin());
    if ((seen & bit) != 0)
      return *found;
    seen |= bit;
  }
  return {};
}

bool is_id(std::string_view value) {
  return raw::is_string(value) || raw::is_number(value);
}

} // namespace

/// Fills a message in one pass over its text.
class rpc_message::parser {
public:
  explicit parser(rpc_message& message) : message_(message), json_(message.text_) {}

  std::optional<bad_message> run() {
    if (json_.peek() == '{')
      json_.object([this](std::string_view key) { read_envelope_member(key); });
    else
      json_.value();
    if (const auto id = get("id"); is_id(id))
      message_.id_ = id;
    if (!json_.finish())
      return syntax_error();
    if (!is_utf8(message_.text_))
      return refuse(rpc_code::parse_error, "the message is not valid UTF-8");
    if (json_.saw_line_break())
      std::ranges::replace_if(
          message_.text_, [](char character) { return character == '\n' || character == '\r'; },
          ' ');
    message_.has_uri_ = json_.saw_uri();
    return check_envelope();
  }

private:
  void read_envelope_member(std::string_view key) {
    const bool is_answer = raw::says(key, "result") || raw::says(key, "error");
    is_answer_ = is_answer_ || is_answer;
    if ((is_answer || raw::says(key, "params")) && json_.peek() == '{') {
      message_.body_ = json_.object([this](std::string_view inner) { read_body_member(inner); });
      envelope_.push_back({key, message_.body_});
      ++bodies_;
    } else {
      envelope_.push_back({key, json_.value()});
    }
  }

  void read_body_member(std::string_view key) {
    const auto read_meta_member = [this](std::string_view inner) {
      message_.meta_.push_back({inner, json_.value()});
    };
    const bool is_meta = raw::says(key, "_meta") && json_.peek() == '{';
    message_.members_.push_back({key, is_meta ? json_.object(read_meta_member) : json_.value()});
  }

  std::optional<bad_message> check_envelope() {
    if (const auto name = ambiguous_name(envelope(), envelope_names); !name.empty())
      return ambiguous(rpc_code::invalid_request, name);
    if (!raw::says(get("jsonrpc"), "2.0"))
      return refuse(
          rpc_code::invalid_request,
          fmt::format(
              R"(expected one object with "jsonrpc": "2.0", or in a session a batch of up to {})",
              limits::batch_messages));
    message_.method_value_ = get("method");
    return message_.method_value_.empty() ? check_answer() : check_request();
  }

  std::optional<bad_message> check_request() {
    if (!raw::is_string(message_.method_value_) || is_answer_)
      return refuse(rpc_code::invalid_request,
                    R"(a request has a "method" that is a string, and no "result" or "error")");
    if (message_.id_.empty() && !get("id").empty())
      return refuse(rpc_code::invalid_request, R"("id" must be a string or a number)");
    // Some libraries write absent parameters as null.
    if (const auto params = get("params"); bodies_ == 0 && !params.empty() && params != "null")
      return refuse(rpc_code::invalid_request, R"("params" must be an object)");
    message_.kind_ = message_.id_.empty() ? type::notification : type::request;
    message_.method_ = parse_method(message_.method_value_);
    auto name = ambiguous_name(message_.members(), params_names);
    if (name.empty())
      name = ambiguous_name(message_.meta(), meta_names);
    if (name.empty() && message_.method_ == rpc_method::complete)
      name = ambiguous_name(raw::members(message_.get("ref")), reference_names);
    return name.empty() ? std::nullopt : std::optional{ambiguous(rpc_code::invalid_params, name)};
  }

  std::optional<bad_message> check_answer() {
    const bool is_error = raw::is_object(get("error"));
    if (bodies_ != 1 || (!is_error && (!raw::is_object(get("result")) || message_.id_.empty())))
      return refuse(rpc_code::invalid_request,
                    R"(expected a "method", an "id" with a "result" object, or an "error" object)");
    message_.kind_ = is_error ? type::error : type::result;
    return std::nullopt;
  }

  [[nodiscard]] bad_message syntax_error() const {
    if (json_.fault() == raw::syntax_fault::too_deep)
      return refuse(rpc_code::invalid_request,
                    fmt::format("the message nests deeper than {} levels", limits::json_depth));
    return refuse(rpc_code::parse_error,
                  fmt::format("malformed JSON at byte {}", json_.fault_offset()));
  }

  [[nodiscard]] bad_message ambiguous(int code, std::string_view name) const {
    return refuse(code, fmt::format(R"("{}" occurs twice, or in another letter case)", name));
  }

  [[nodiscard]] bad_message refuse(int code, std::string reason) const {
    return {code, std::move(reason), std::string{is_utf8(message_.id_) ? message_.id_ : ""},
            is_answer_};
  }

  [[nodiscard]] std::span<const raw::member> envelope() const {
    return {envelope_.data(), envelope_.size()};
  }

  [[nodiscard, gnu::always_inline]] std::string_view get(std::string_view name) const {
    return raw::find(envelope(), name);
  }

  rpc_message& message_;
  raw::reader json_;
  member_list envelope_;
  int bodies_ = 0;
  bool is_answer_ = false;
};

boost::system::result<rpc_message_ptr, bad_message> rpc_message::parse(std::string text) {
  auto message = std::make_shared<rpc_message>(std::move(text));
  if (auto problem = parser{*message}.run())
    return std::move(*problem);
  return rpc_message_ptr{std::move(message)};
}

std::vector<std::string> split_batch(std::string_view text) {
  raw::reader json{text};
  if (json.peek() != '[')
    return {};
  std::vector<std::string> messages;
  json.array([&] {
    const auto element = json.value();
    if (messages.size() <= limits::batch_messages)
      messages.emplace_back(element);
  });
  if (!json.finish() || messages.size() > limits::batch_messages)
    return {};
  return messages;
}

int rpc_message::error_code() const {
  return kind_ == type::error ? to_number<int>(get("code")).value_or(0) : 0;
}

} // namespace fleetgate
