#include "runtime/trace/censor.hpp"

#include "actors/generation/mirrored_parameters.hpp"
#include "adapters/discovery/addresses.hpp"
#include "messages/redactor.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::trace {
namespace {

constexpr std::string_view digits = "0123456789";

/// `name` is that of its variable or header. Words that definitions repeat, such as a package's
/// name, must not count, and nor can what would not be one word to JSON, as it is replaced
/// unparsed.
bool could_be_credential(std::string_view name, std::string_view value) {
  constexpr std::size_t shortest = 12;
  constexpr std::array telling{"auth", "cookie", "cred", "key", "pass", "pw", "secret", "token"};
  const auto breaks_word = [](unsigned char byte) {
    return byte <= ' ' || byte == '"' || byte == '\\';
  };
  if (value.front() == '/' || std::ranges::any_of(value, breaks_word) ||
      std::ranges::none_of(value, boost::is_alpha()))
    return false;
  if (std::ranges::any_of(telling, [&](const char* word) { return boost::icontains(name, word); }))
    return value.size() >= shortest * 2 / 3;
  return value.size() >= shortest &&
         std::ranges::any_of(value, boost::is_digit() || boost::is_upper());
}

constexpr std::size_t hash_length = 64;

bool is_hash(std::string_view text) {
  return text.size() == hash_length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// A parked call's `requestState` is "fleetgate:NUMBER:" and a hash that only the seal can make.
void replace_seals(std::string& text, aliases& names) {
  for (auto at = text.find(state_mark); at != std::string::npos;
       at = text.find(state_mark, at + 1)) {
    const auto colon = text.find_first_not_of(digits, at + state_mark.size());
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

void censor::learn(const launch& how, std::string_view name) {
  const redactor parts{how};
  for (const auto& hidden : parts.secrets()) {
    const auto& value = hidden.reveal();
    // A payload often holds JSON inside a string.
    const auto quoted = raw::quote(value);
    const auto holds_it = [&](const std::string& known) {
      return known.find(value) != std::string::npos;
    };
    secrets_.add(quoted.substr(1, quoted.size() - 2));
    secrets_.add(value);
    if (could_be_credential(name, value) && std::ranges::none_of(public_, holds_it))
      credentials_.add(value);
  }
}

void censor::learn_from(const server_entry& entry) {
  if (names_.is_replaying())
    return;
  public_.insert(
      {entry.name, entry.settings.prefix.value_or(""), entry.workspace, entry.context.directory});
  // The graph shows these.
  for (const auto& guessed : discovery::guess_hosts(entry.how))
    public_.insert(guessed.where.address());
  const auto* const process = std::get_if<process_launch>(&entry.how);
  const auto* const remote = std::get_if<remote_launch>(&entry.how);
  learn(entry.how, {});
  for (const auto& [name, value] : process != nullptr ? process->environment : remote->headers)
    learn(remote_launch{value}, name);
  // Of the variables that an import records, only a proxy's address can hold a password.
  for (const auto& [name, value] : entry.context.environment)
    if (boost::contains(value.reveal(), "://") && boost::contains(value.reveal(), "@"))
      learn(remote_launch{value}, name);
}

void censor::learn_from(const import_servers& order) {
  for (const auto& entry : order.entries)
    public_.insert(entry.name);
  for (const auto& entry : order.entries)
    learn_from(entry);
}

void censor::learn_from(const snapshot& catalog) {
  // A later snapshot's servers have all come by import.
  if (!public_.empty())
    return;
  for (const auto& [id, server] : catalog.servers)
    public_.insert(id);
  for (const auto& [id, server] : catalog.servers)
    learn_from(*server);
}

void censor::learn_from(const credentials_used& used) {
  if (!names_.is_replaying())
    for (const auto& value : used.values)
      learn(remote_launch{value}, "token");
}

/// The supervisor checks that it is a URL.
void censor::edit(remote_launch& remote) const {
  if (!names_.is_replaying())
    remote.url = secret{fmt::format("https://{}/{}", public_target(remote), alias(remote.url))};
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

/// Its URLs may hold passwords, and no actor reads it.
void censor::edit(push_region& push) const {
  if (push.body)
    push.body = bytes{alias(secret{std::string{push.body->view()}})};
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
