#include "adapters/store/record_store.hpp"

#include "adapters/system/files.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>

namespace fleetgate {
namespace {

namespace fs = std::filesystem;

failure store_failure(std::string_view action, const rocksdb::Status& status) {
  return {failure_code::store_unavailable,
          fmt::format("cannot {} the store: {}", action, status.ToString()), true};
}

/// RocksDB's own aborts the process at its second line on a full disk. Each failure that matters
/// comes back as a status anyway.
class silent_logger final : public rocksdb::Logger {
public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::Options small_store_options() {
  rocksdb::Options options;
  options.OptimizeForSmallDb();
  options.write_buffer_size = 4 * limits::mebibyte;
  // Each definition is read by its own key. Without a filter, each file that lacks it would be
  // searched, in a block that may hold the generation's large record.
  constexpr double filter_bits_a_key = 14;
  rocksdb::BlockBasedTableOptions tables;
  tables.filter_policy.reset(rocksdb::NewBloomFilterPolicy(filter_bits_a_key));
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  options.max_background_jobs = 2;
  // A full audit log has hundreds of files, and each that is open takes a descriptor.
  options.max_open_files = 64;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.info_log = std::make_shared<silent_logger>();
  options.info_log->SetInfoLogLevel(rocksdb::HEADER_LEVEL);
  // Each store would reserve 8 MiB that it may never use.
  options.allow_fallocate = false;
  // A torn last write was never acknowledged. The default would also drop, in silence, all that
  // follows damage in the middle of the log.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

/// Holds RocksDB's sequence number after the last write. RocksDB takes a log that is cut short,
/// garbled or gone for a torn write, and would open as an older store in which, say, a revoked
/// token works again.
fs::path last_write_file(const fs::path& directory) {
  return directory / "LAST-WRITE";
}

/// Opens it read-only, since recovery would delete what is left of the log.
std::optional<failure> check_untouched(const fs::path& directory, std::string_view format = {}) {
  rocksdb::DB* opened = nullptr;
  const auto status = rocksdb::DB::OpenForReadOnly(small_store_options(), directory, &opened);
  const std::unique_ptr<rocksdb::DB> database{opened};
  if (!status.ok())
    return store_failure("open", status);
  if (std::string found;
      !format.empty() && database->Get({}, "format", &found).ok() && found != format)
    return unknown_format(found, format);
  const auto noted = read_trimmed(last_write_file(directory));
  if (!noted)
    return noted.error();
  const auto last_write = to_number<std::uint64_t>(*noted);
  if (!last_write || database->GetLatestSequenceNumber() < *last_write)
    return store_failure("open", rocksdb::Status::Corruption("it has lost its latest changes"));
  return std::nullopt;
}

/// Made aside and then moved, so that a crash cannot leave half a store that nothing will open.
std::optional<failure> create(const fs::path& directory) {
  const auto draft = directory.string() + ".new";
  auto options = small_store_options();
  options.create_if_missing = true;
  std::error_code error;
  fs::remove_all(draft, error);
  rocksdb::DB* opened = nullptr;
  const auto status = rocksdb::DB::Open(options, draft, &opened);
  std::unique_ptr<rocksdb::DB>{opened}.reset();
  if (!status.ok())
    return store_failure("create", status);
  if (auto problem = write_private(last_write_file(draft), "0"))
    return problem;
  fs::rename(draft, directory, error);
  if (error)
    return store_failure("create", rocksdb::Status::IOError(error.message()));
  return std::nullopt;
}

rocksdb::Status apply_batch(rocksdb::DB& database, const record_batch& batch) {
  rocksdb::WriteBatch changes;
  for (const auto& [key, value] : batch)
    if (auto status = value ? changes.Put(key, *value) : changes.Delete(key); !status.ok())
      return status;
  rocksdb::WriteOptions options;
  options.sync = true;
  return database.Write(options, &changes);
}

} // namespace

failure unknown_format(std::string_view found, std::string_view known) {
  return {
      failure_code::store_unavailable,
      fmt::format(
          "cannot read the store: its format is {}, and this Fleetgate knows only {}; upgrade it",
          printable(found, 20), known)};
}

outcome<record_store> record_store::open(const fs::path& directory, std::string_view format) {
  if (!exists(directory))
    if (auto problem = create(directory))
      return *problem;
  if (auto problem = check_untouched(directory, format))
    return *problem;
  rocksdb::DB* opened = nullptr;
  if (const auto status = rocksdb::DB::Open(small_store_options(), directory, &opened);
      !status.ok())
    return store_failure("open", status);
  return record_store{std::shared_ptr<rocksdb::DB>{opened}};
}

outcome<record_store> record_store::in_memory(const record_batch& records) {
  const std::shared_ptr<rocksdb::Env> memory{rocksdb::NewMemEnv(rocksdb::Env::Default())};
  auto options = small_store_options();
  options.env = memory.get();
  options.create_if_missing = true;
  rocksdb::DB* opened = nullptr;
  auto status = rocksdb::DB::Open(options, "/records", &opened);
  const std::shared_ptr<rocksdb::DB> database{opened,
                                              [memory](rocksdb::DB* ended) { delete ended; }};
  if (status.ok())
    status = apply_batch(*database, records);
  if (!status.ok())
    return store_failure("open", status);
  return record_store{database};
}

bool record_store::exists(const fs::path& directory) {
  std::error_code unreadable;
  return fs::symlink_status(directory, unreadable).type() != fs::file_type::not_found;
}

outcome<std::string> record_store::get(std::string_view key) const {
  std::string value;
  const auto status = database_->Get({}, key, &value);
  if (status.IsNotFound())
    return failure{failure_code::not_found, fmt::format("the record \"{}\" is missing", key)};
  if (!status.ok())
    return store_failure("read", status);
  return value;
}

std::optional<failure> record_store::scan(std::string_view prefix, const visitor& visit) const {
  return walk(prefix, prefix, direction::forwards, [&](auto key, auto value) {
    visit(key, value);
    return true;
  });
}

outcome<record_batch> record_store::read_all() const {
  record_batch all;
  if (auto problem =
          scan("", [&](auto key, auto value) { all.emplace_hint(all.end(), key, value); }))
    return *problem;
  return all;
}

std::optional<failure>
record_store::walk(std::string_view prefix, std::string_view start, direction way,
                   const std::function<bool(std::string_view, std::string_view)>& visit) const {
  const std::unique_ptr<rocksdb::Iterator> cursor{database_->NewIterator({})};
  const bool goes_forwards = way == direction::forwards;
  goes_forwards ? cursor->Seek(start) : cursor->SeekForPrev(start);
  while (cursor->Valid() && cursor->key().starts_with(prefix) &&
         visit(cursor->key().ToStringView(), cursor->value().ToStringView()))
    goes_forwards ? cursor->Next() : cursor->Prev();
  return cursor->status().ok() ? std::nullopt
                               : std::optional{store_failure("read", cursor->status())};
}

std::optional<failure> record_store::check_files() const {
  if (const auto status = database_->VerifyChecksum(); !status.ok())
    return store_failure("read", status);
  const std::scoped_lock no_writes{*writing_};
  return check_untouched(database_->GetName());
}

std::optional<failure> record_store::write(const record_batch& batch) const {
  const std::scoped_lock one_at_a_time{*writing_};
  if (const auto status = apply_batch(*database_, batch); !status.ok())
    return store_failure("write to", status);
  return write_private(last_write_file(database_->GetName()),
                       std::to_string(database_->GetLatestSequenceNumber()));
}

} // namespace fleetgate
