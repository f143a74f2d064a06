#pragma once

#include "actors/session/session_actor.hpp"
#include "messages/control_messages.hpp"
#include "messages/link_messages.hpp"
#include "runtime/trace/payload_mask.hpp"

namespace fleetgate::trace {

/// Decides what of each value a trace may hold. It learns the fleet's secrets from the
/// registrations that pass it, and these pass before anything that their servers say.
class censor {
public:
  censor(aliases names, bool keeps_payloads)
    : names_(std::move(names)), mask_(names_, secrets_, keeps_payloads) {}
  censor(const censor&) = delete;
  censor& operator=(const censor&) = delete;

  aliases& names() { return names_; }

  /// Whether a credential stood outside a payload, as in a definition. Hashes of that differ now.
  [[nodiscard]] bool has_changed_definitions() const { return has_changed_definitions_; }

  /// Every text passes here last.
  std::string text(std::string plain_text);
  std::string message(std::string_view json) { return text(mask_.message(json)); }
  [[nodiscard]] std::string alias(const secret& hidden) const;

  // Values that bring secrets. Each is shown here before any part of it is written.
  void learn_from(const server_entry& entry);
  void learn_from(const registration& server) { learn_from(server.entry); }
  void learn_from(const import_servers& order);
  void learn_from(const snapshot& catalog);
  void learn_from(const credentials_used& used);

  // Values with a member that is more than its type says.
  void edit(process_launch& process) const { process.command = alias(secret{process.command}); }
  void edit(remote_launch& remote) const;
  void edit(component& part);
  void edit(token_record& token) const { token.digest = alias(secret{token.digest}); }
  void edit(parameter_header& header) const { header.value = mask_.text(std::move(header.value)); }
  void edit(answer_server& answer) const { answer.body = bytes{mask_.answer(answer.body.view())}; }
  void edit(batch_from_client& batch) const;
  void edit(search_tools& search) const { search.query = mask_.text(std::move(search.query)); }
  void edit(widget& card) const { card.arguments = mask_.value(card.arguments); }
  void edit(push_region& push) const;
  void edit(input_round& round) const;
  void edit(server_logged& logged) const;
  void edit(failure& problem) const { secrets_.replace_in(problem.message, names_); }
  void edit(link_closed& closed) const { secrets_.replace_in(closed.cause, names_); }

private:
  void learn(const launch& how, std::string_view name);

  aliases names_;
  /// All of them. Many are ordinary words or paths, so they are sought in payloads alone.
  secret_finder secrets_;
  /// Those that could be nothing else, which are sought everywhere.
  secret_finder credentials_;
  /// Servers' names and directories. A value that is a part of one is no credential.
  std::set<std::string> public_;
  payload_mask mask_;
  bool has_changed_definitions_ = false;
};

} // namespace fleetgate::trace
