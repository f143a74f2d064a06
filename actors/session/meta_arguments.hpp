#pragma once

#include "messages/failure.hpp"
#include "messages/meta_tool.hpp"
#include "messages/wire/rpc_message.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fleetgate {

/// Reads the arguments of a meta-tool's call, and keeps the first fault that it meets. Null counts
/// as absent, as some clients send every parameter.
class meta_arguments {
public:
  meta_arguments(meta_tool tool, const rpc_message& call);

  [[nodiscard]] bool has(std::string_view name) const;

  /// As it was written.
  std::string_view object(std::string_view name);

  std::optional<std::string> text(std::string_view name);
  std::string required_text(std::string_view name);
  std::vector<std::string> texts(std::string_view name, std::size_t most);
  std::optional<std::uint64_t> count(std::string_view name);
  bool flag(std::string_view name);

  void complain(std::string_view fault);
  [[nodiscard]] const std::optional<failure>& problem() const { return problem_; }

private:
  std::string_view value(std::string_view name, bool (*fits)(std::string_view),
                         std::string_view kind);

  meta_tool tool_;
  std::vector<raw::member> members_;
  std::optional<failure> problem_;
};

} // namespace fleetgate
