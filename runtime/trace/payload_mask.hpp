#pragma once

#include "runtime/trace/secret_finder.hpp"

#include <set>
#include <string>
#include <string_view>

namespace fleetgate::trace {

/// Takes payloads out of MCP messages, or only the secrets out of payloads. It keeps the members on
/// which actors decide, and all definitions, so that a replay takes the same course. Any member
/// that it does not know is a payload.
class payload_mask {
public:
  payload_mask(const aliases& names, const secret_finder& secrets, bool keeps_payloads)
    : names_(names), secrets_(secrets), keeps_payloads_(keeps_payloads) {}

  /// An argument of this name may be repeated in a header, and so gets an alias of its own.
  void note_mirrored(const std::string& name) { mirrored_.insert(name); }

  /// These take JSON: a message or a batch, the object that answers a request, and any value.
  [[nodiscard]] std::string message(std::string_view json) const;
  [[nodiscard]] std::string answer(std::string_view json) const;
  [[nodiscard]] std::string value(std::string_view json) const;

  [[nodiscard]] std::string text(std::string plain_text) const;

  struct shape;

private:
  [[nodiscard]] std::string walk(std::string_view json, const shape& form) const;
  [[nodiscard]] std::string walk_member(std::string_view name, std::string_view json,
                                        const shape& form) const;
  [[nodiscard]] std::string collapse(std::string_view object, const shape& form) const;
  [[nodiscard]] std::string without_secrets(std::string_view json) const;

  const aliases& names_;
  const secret_finder& secrets_;
  bool keeps_payloads_;
  std::set<std::string, std::less<>> mirrored_;
};

} // namespace fleetgate::trace
