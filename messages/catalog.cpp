#include "messages/catalog.hpp"

#include "messages/encoding.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// Appends fields with their lengths, so that no two lists of fields give the same text.
void append_fields(std::string& text, std::initializer_list<std::string_view> fields) {
  for (const auto field : fields)
    fmt::format_to(std::back_inserter(text), "{}:{}", field.size(), field);
}

std::string digest_of(const std::vector<component>& components) {
  std::vector<std::string> lines(components.size());
  for (auto line = lines.begin(); const auto& part : components)
    append_fields(*line++, {part.digest, part.key, part.public_name,
                            boost::describe::enum_to_string(part.lifecycle, "")});
  std::ranges::sort(lines);
  return sha256(fmt::to_string(fmt::join(lines, "")));
}

} // namespace

listing_ptr seal(listing draft) {
  for (const auto which : families)
    draft.digests[which] = digest_of(draft.components[which]);
  return std::make_shared<const listing>(std::move(draft));
}

generation_stamp stamp_of(const snapshot& catalog, std::uint64_t number) {
  generation_stamp stamp{.number = number};
  std::string whole;
  for (const auto& [id, server] : catalog.servers)
    append_fields(whole, {id, server->prefix, std::to_string(server->revision),
                          std::to_string(server->arrival)});
  for (const auto which : families) {
    std::string text;
    for (const auto& [key, listed] : catalog.listings)
      append_fields(text, {key.server, key.scope, listed->digests[which]});
    append_fields(whole, {stamp.family_digests[which] = sha256(text)});
  }
  stamp.digest = sha256(whole);
  return stamp;
}

std::optional<failure> expected_stamp::unmet_by(const generation_stamp& served,
                                                std::string_view consequence) const {
  if (number && *number != served.number)
    return failure{
        failure_code::catalog_generation_stale,
        fmt::format("Generation {} is served, not {}; {}", served.number, *number, consequence)};
  if (digest && *digest != served.digest)
    return failure{failure_code::catalog_digest_mismatch,
                   fmt::format("The digest served is {}, not {}; {}", served.digest,
                               printable(*digest, 80), consequence)};
  return std::nullopt;
}

std::optional<failure> damage_of(const snapshot& catalog) {
  if (catalog.damaged.empty())
    return std::nullopt;
  std::vector<std::string> words;
  std::ranges::transform(catalog.damaged, std::back_inserter(words), shell_word);
  return failure{failure_code::catalog_snapshot_incomplete,
                 fmt::format("the stored definitions of {} are damaged, so the catalog is not "
                             "served; repair it with: fleetgate refresh {}",
                             fmt::join(words, ", "), fmt::join(words, " "))};
}

} // namespace fleetgate
