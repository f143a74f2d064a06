#include "adapters/server/sign_in_table.hpp"

#include "adapters/system/random.hpp"
#include "messages/encoding.hpp"
#include "messages/limits.hpp"

#include <algorithm>

namespace fleetgate {

secret sign_in_table::insert(entries& table, entry added) const {
  std::erase_if(table, [now = wall_now()](const auto& held) { return held.second.ends <= now; });
  const auto is_others = [&](const auto& held) {
    return held.second.proved.caller.value().principal() != added.proved.caller.value().principal();
  };
  if (table.size() - static_cast<std::size_t>(std::ranges::count_if(table, is_others)) >=
      limits::sign_ins)
    table.erase(std::ranges::min_element(
        table, {}, [&](const auto& held) { return std::pair{is_others(held), held.second.ends}; }));
  secret name{mark_ + to_base64url(random_bytes(32))};
  table.emplace(sha256(name.reveal()), std::move(added));
  return name;
}

secret sign_in_table::add_link(const proof& proved, std::string_view browser) {
  return insert(links_, {proved, wall_now() + limits::sign_in_link_time,
                         browser.empty() ? "" : sha256(browser)});
}

std::optional<proof> sign_in_table::take_link(std::string_view code, std::string_view browser) {
  const auto link = links_.extract(sha256(code));
  if (!link || link.mapped().ends <= wall_now() ||
      link.mapped().proved.expires <= std::chrono::floor<seconds>(wall_now()))
    return std::nullopt;
  const auto& wanted = link.mapped().key_digest;
  return wanted.empty() || wanted == sha256(browser) ? std::optional{link.mapped().proved}
                                                     : std::nullopt;
}

sign_in_table::halves sign_in_table::add(proof proved) {
  proved.expires =
      std::min(proved.expires, std::chrono::ceil<seconds>(wall_now() + limits::sign_in_time));
  const wall_time ends = proved.expires;
  const secret key{to_base64url(random_bytes(32))};
  return {insert(browsers_, {std::move(proved), ends, sha256(key.reveal())}), key};
}

void sign_in_table::remove(std::string_view cookie) {
  browsers_.erase(sha256(cookie));
}

void sign_in_table::keep_if(const std::function<bool(const verified_caller&)>& may_stay) {
  for (auto* const table : {&links_, &browsers_})
    std::erase_if(*table,
                  [&](const auto& held) { return !may_stay(held.second.proved.caller.value()); });
}

const proof* sign_in_table::find(std::string_view cookie, std::string_view key) const {
  const auto found = browsers_.find(sha256(cookie));
  return found != browsers_.end() && found->second.key_digest == sha256(key) ? &found->second.proved
                                                                             : nullptr;
}

std::string sign_in_table::principal_of(std::string_view cookie) const {
  const auto found = browsers_.find(sha256(cookie));
  return found != browsers_.end() && found->second.ends > wall_now()
             ? found->second.proved.caller.value().principal()
             : "";
}

} // namespace fleetgate
