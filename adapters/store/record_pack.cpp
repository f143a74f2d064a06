#include "adapters/store/record_pack.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <new>

namespace fleetgate {
namespace {

constexpr std::string_view deleted_mark = "-";

std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::optional<std::string> take_counted(std::string_view& text, std::string_view count) {
  const auto size = to_number<std::size_t>(count);
  if (!size || *size > text.size())
    return std::nullopt;
  std::string taken{text.substr(0, *size)};
  text.remove_prefix(*size);
  return taken;
}

} // namespace

std::string pack_records(const record_batch& batch) {
  std::string plain;
  for (const auto& [key, value] : batch)
    fmt::format_to(std::back_inserter(plain), "{}\n{}{}\n{}", key.size(), key,
                   value ? std::to_string(value->size()) : std::string{deleted_mark},
                   value ? *value : "");
  auto size = compressBound(plain.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(plain.data()), plain.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc{};
  return fmt::format("{}\n{}", plain.size(), std::string_view{packed}.substr(0, size));
}

std::optional<record_batch> unpack_records(std::string_view packed) {
  // No stream of zlib's expands by more.
  constexpr std::size_t greatest_ratio = 1032;
  auto size = to_number<uLongf>(take_line(packed));
  if (!size || *size > std::min(limits::unpacked_bytes, greatest_ratio * packed.size()))
    return std::nullopt;
  std::string plain(*size, '\0');
  if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &*size,
                 reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK ||
      *size != plain.size())
    return std::nullopt;
  record_batch batch;
  for (std::string_view rest = plain; !rest.empty();) {
    auto key = take_counted(rest, take_line(rest));
    const auto count = take_line(rest);
    auto value = take_counted(rest, count);
    if (!key || (!value && count != deleted_mark))
      return std::nullopt;
    batch.emplace_hint(batch.end(), std::move(*key), std::move(value));
  }
  return batch;
}

} // namespace fleetgate
