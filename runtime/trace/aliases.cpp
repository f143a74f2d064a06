#include "runtime/trace/aliases.hpp"

#include "messages/encoding.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate::trace {
namespace {

std::string blank(std::size_t number) {
  return fmt::format("~?{:011}~", number);
}

} // namespace

std::string aliases::of(std::string_view text) const {
  if (!key_)
    return blank(0);
  return fmt::format("~{}~", sha256(key_->reveal() + sha256(text)).substr(0, length - 2));
}

std::string aliases::of_returning(std::string_view text) {
  if (key_)
    return of(text);
  returning_.emplace_back(text);
  return blank(returning_.size());
}

void aliases::bind(std::string_view blank, std::string_view alias) {
  const auto number = to_number<std::size_t>(blank.substr(2, length - 3)).value_or(0);
  if (number > 0 && number <= returning_.size())
    bound_.emplace(alias, std::exchange(returning_[number - 1], {}));
}

std::string aliases::restore(std::string text) const {
  for (auto at = bound_.empty() ? std::string::npos : find(text); at != std::string::npos;
       at = find(text, at + length))
    if (const auto found = bound_.find(std::string_view{text}.substr(at, length));
        found != bound_.end())
      text.replace(at, length, found->second);
  return text;
}

std::size_t aliases::find(std::string_view text, std::size_t from) {
  for (auto at = text.find('~', from); at != std::string_view::npos; at = text.find('~', at + 1))
    if (text.substr(at + 1, length).find_first_not_of("0123456789abcdef?") == length - 2 &&
        text[at + length - 1] == '~')
      return at;
  return std::string_view::npos;
}

} // namespace fleetgate::trace
