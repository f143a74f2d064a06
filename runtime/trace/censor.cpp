#include "runtime/trace/censor.hpp"

#include "actors/generation/mirrored_parameters.hpp"
#include "messages/redactor.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::trace {
namespace {

constexpr std::string_view digits = "0123456789";

/// It must also be one word to JSON, since it is replaced in text that is not parsed.
bool could_be_credential(std::string_view value) {
  constexpr std::size_t shortest = 12;
  const auto is_token_character = [](char character) {
    return is_name_character(character) ||
           std::string_view{"+/=.:@"}.find(character) != std::string_view::npos;
  };
  return value.size() >= shortest && value.front() != '/' &&
         value.find_first_not_of(digits) != std::string_view::npos &&
         std::ranges::all_of(value, is_token_character);
}

constexpr std::size_t hash_length = 64;

bool is_hash(std::string_view text) {
  return text.size() == hash_length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// A parked call's `requestState` is "fleetgate:NUMBER:" and a hash that only the seal can make.
void replace_seals(std::string& text, aliases& names) {
  constexpr std::string_view mark = "fleetgate:";
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
    const auto colon = text.find_first_not_of(digits, at + mark.size());
    if (colon == std::string::npos || text[colon] != ':')
      continue;
    if (const auto hash = text.substr(colon + 1, hash_length); is_hash(hash))
      text.replace(colon + 1, hash_length, names.of_returning(hash));
  }
}

/// The node keeps only their hashes, so they are known by their form.
void replace_tokens(std::string& text, const aliases& names) {
  constexpr std::string_view mark = "fg_";
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1))
    if (const auto token = text.substr(at, mark.size() + hash_length);
        is_hash(std::string_view{token}.substr(mark.size())))
      text.replace(at, token.size(), names.of(token));
}

} // namespace

std::string censor::text(std::string plain_text) {
  has_changed_definitions_ |= credentials_.replace_in(plain_text, names_);
  replace_seals(plain_text, names_);
  replace_tokens(plain_text, names_);
  return plain_text;
}

std::string censor::alias(const secret& hidden) const {
  const auto& value = hidden.reveal();
  const bool has_alias =
      value.size() >= aliases::length &&
      aliases::is_alias(std::string_view{value}.substr(value.size() - aliases::length));
  return has_alias ? value : names_.of(value);
}

void censor::learn(const launch& how, bool may_be_credentials) {
  if (names_.is_replaying())
    return;
  const redactor known{how};
  for (const auto& hidden : known.secrets()) {
    const auto& value = hidden.reveal();
    // A payload often holds JSON inside a string.
    const auto quoted = raw::quote(value);
    secrets_.add(value);
    secrets_.add(quoted.substr(1, quoted.size() - 2));
    if (may_be_credentials && could_be_credential(value))
      credentials_.add(value);
  }
}

void censor::edit(process_launch& process) {
  learn(process, false);
  // An argument without a digit is most often a package's name, which its definitions repeat.
  auto likely = process;
  std::erase_if(likely.arguments, [](const secret& argument) {
    return argument.reveal().find_first_of("0123456789=:") == std::string::npos;
  });
  learn(likely, true);
  process.command = alias(secret{process.command});
}

/// The supervisor checks that it is a URL.
void censor::edit(remote_launch& remote) {
  learn(remote, true);
  if (!names_.is_replaying())
    remote.url = secret{fmt::format("https://{}/{}", public_target(remote), alias(remote.url))};
}

/// Of the variables that an import records, only a proxy's address can hold a password.
void censor::edit(launch_context& context) {
  for (const auto& [name, value] : context.environment)
    if (const auto& address = value.reveal();
        address.find("://") != std::string::npos && address.find('@') != std::string::npos)
      learn(remote_launch{value}, true);
}

void censor::edit(component& part) {
  if (part.content.view().find("x-mcp-header") == std::string_view::npos)
    return;
  if (const auto mirrored = mirrored_parameters(part.content.view()))
    for (const auto& parameter : *mirrored)
      for (const auto& name : parameter.path)
        mask_.note_mirrored(name);
}

void censor::edit(batch_from_client& batch) const {
  for (auto& part : batch.texts)
    part = mask_.message(part);
}

void censor::edit(input_round& round) const {
  for (auto& [key, response] : round.responses)
    response = mask_.answer(response);
  round.request_state = mask_.value(round.request_state);
}

void censor::edit(server_logged& logged) const {
  for (auto& line : logged.lines)
    line = mask_.text(std::move(line));
}

} // namespace fleetgate::trace
