#include "actors/session/roots_inquiry.hpp"

#include "actors/rules/isolation.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

namespace fleetgate {

std::optional<splice> roots_inquiry::ask(std::uint64_t exchange, time_point now) {
  if (stage_ != stage::unasked)
    return std::nullopt;
  stage_ = stage::asked;
  exchange_ = exchange;
  deadline_ = now + limits::roots_wait;
  return compose::request(++question_, rpc_method::roots_list, "{}");
}

void roots_inquiry::on_exchange_dropped(std::uint64_t exchange) {
  if (stage_ == stage::asked && exchange == exchange_)
    doubt();
}

std::optional<workspace> roots_inquiry::on_answer(const rpc_message& answer, workspace place) {
  if (stage_ == stage::unasked || question_ == 0 ||
      to_number<std::uint64_t>(answer.id()) != question_)
    return std::nullopt;
  stage_ = stage::settled;
  return with_roots(std::move(place), answer.body());
}

} // namespace fleetgate
