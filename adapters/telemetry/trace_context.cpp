#include "adapters/telemetry/trace_context.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

constexpr std::size_t trace_digits = 32;
constexpr std::size_t span_digits = 16;

struct trace_parent {
  std::string trace;
  std::string span;
  std::string flags;

  [[nodiscard]] bool is_sampled() const { return std::stoi(flags, nullptr, 16) % 2 == 1; }
  [[nodiscard]] std::string text() const { return fmt::format("00-{}-{}-{}", trace, span, flags); }
};

/// `VERSION-TRACE-SPAN-FLAGS`. A later version may have more after a further hyphen.
std::optional<trace_parent> read_parent(std::string_view text) {
  constexpr std::string_view form = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
  const auto fits = [](char wanted, char letter) {
    return wanted == '-' ? letter == '-'
                         : (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f');
  };
  if (!std::ranges::equal(form, text.substr(0, form.size()), fits) || text.starts_with("ff") ||
      (text.size() > form.size() && (text.starts_with("00") || text[form.size()] != '-')))
    return std::nullopt;
  trace_parent parent{std::string{text.substr(3, trace_digits)},
                      std::string{text.substr(4 + trace_digits, span_digits)},
                      std::string{text.substr(form.size() - 2, 2)}};
  const auto is_zero = [](const std::string& id) {
    return id.find_first_not_of('0') == std::string::npos;
  };
  return is_zero(parent.trace) || is_zero(parent.span) ? std::nullopt : std::optional{parent};
}

std::string with_member(std::string_view object, std::string_view name, std::string_view text) {
  return raw::with(raw::without(object, name), fmt::format(R"("{}":{})", name, raw::quote(text)));
}

} // namespace

span_ids::span_ids(std::string_view text)
  : trace(text.substr(0, trace_digits)), span(text.substr(trace_digits, span_digits)),
    parent(text.substr(trace_digits + span_digits)) {}

void span_starter::add_context(from_client& incoming, context_headers headers) {
  const auto& message = *incoming.message;
  const auto given = message.get("_meta");
  if (!message.is_request() || target_key(message.method()).empty() || message.body().empty() ||
      (!given.empty() && !raw::is_object(given)))
    return;
  const auto own = read_parent(raw::text(message.get_meta("traceparent")));
  auto context = own ? own : read_parent(headers.parent);
  std::string meta{given.empty() ? "{}" : given};
  if (!own)
    meta = context && !headers.state.empty()
               ? with_member(meta, "tracestate", printable(headers.state))
               : raw::without(meta, "tracestate");

  if (sample_ &&
      (context ? context->is_sampled() : std::bernoulli_distribution{*sample_}(random_))) {
    if (!context)
      context = {random_id() + random_id(), "", "01"};
    const auto parent = std::exchange(context->span, random_id());
    incoming.span = context->trace + context->span + parent;
  } else if (own || !context) {
    return;
  }
  meta = with_member(meta, "traceparent", context->text());
  auto rewritten = rpc_message::parse(
      given.empty() ? raw::replace(message.text(), message.body(),
                                   raw::with(message.body(), R"("_meta":)" + meta))
                    : raw::replace(message.text(), given, meta));
  if (rewritten)
    incoming.message = std::move(*rewritten);
}

std::string span_starter::random_id() {
  return fmt::format("{:016x}", std::max<std::uint64_t>(random_(), 1));
}

} // namespace fleetgate
