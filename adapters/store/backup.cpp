#include "adapters/store/backup.hpp"

#include "adapters/store/record_pack.hpp"
#include "adapters/store/records.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

failure bad_backup(std::string_view cause) {
  return {failure_code::invalid_input, fmt::format("nothing was restored, as {}", cause)};
}

outcome<record_batch> records_in(std::string_view file) {
  if (!file.starts_with(backup_title))
    return bad_backup("this is no file of: fleetgate backup");
  file.remove_prefix(backup_title.size());
  const auto format = file.substr(0, file.find_first_of("\r\n"));
  if (format != records::format_version)
    return bad_backup(
        fmt::format("the backup's format is {}, and this Fleetgate knows only {}; upgrade it",
                    printable(format, 20), records::format_version));
  auto all = unpack_records(file.substr(std::min(format.size() + 1, file.size())));
  if (!all || !all->contains(std::string{records::key_check_key}))
    return bad_backup("the backup is damaged or cut short");
  return std::move(*all);
}

} // namespace

outcome<secret> backup_of(const catalog_store& store) {
  const auto catalog = store.read();
  if (const auto problem = catalog ? damage_of(**catalog) : catalog.error())
    return *problem;
  const auto all = store.authority().read_all();
  if (!all)
    return all.error();
  auto file = fmt::format("{}{}\n{}", backup_title, records::format_version, pack_records(*all));
  if (file.size() > limits::request_bytes)
    return failure{failure_code::too_large,
                   "a backup of this store would be too large to restore; stop the node, and copy "
                   "its data directory"};
  return secret{std::move(file)};
}

outcome<restore_catalog> open_backup(const restore_backup& order, const secret_box& own_box) {
  const auto all = records_in(order.file.reveal());
  if (!all)
    return all.error();
  const auto box = order.key.reveal().empty() ? own_box : secret_box::from_base64_key(order.key);
  if (!box ||
      !box->open(all->at(std::string{records::key_check_key}).value_or(""), records::key_check_key))
    return bad_backup(
        "the backup was made under another key; name that key's file with --secret-key-file");
  auto copy = record_store::in_memory(*all);
  const auto store = copy ? catalog_store::open(std::move(*copy), *box) : copy.error();
  const auto catalog = store ? store->read() : store.error();
  const auto held = catalog ? store->credentials().read() : catalog.error();
  if (!held || damage_of(**catalog))
    return bad_backup("the backup's records do not match their digests");
  restore_catalog saved{*catalog};
  for (const auto& [login, one] : *held)
    saved.logins.emplace(login, encode_credentials(one));
  return saved;
}

} // namespace fleetgate
