#pragma once

#include "messages/failure.hpp"

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace rocksdb {
class DB;
} // namespace rocksdb

namespace fleetgate {

/// Values by key; nothing deletes the key.
using record_batch = std::map<std::string, std::optional<std::string>>;

/// Keys and values in RocksDB. Every call may block.
class record_store {
public:
  /// Makes a store only where there is nothing, so that a damaged one is never replaced. One whose
  /// record "format" is another is refused before anything is written.
  static outcome<record_store> open(const std::filesystem::path& directory,
                                    std::string_view format);

  /// For reading alone.
  static outcome<record_store> in_memory(const record_batch& records);

  static bool exists(const std::filesystem::path& directory);

  /// `not-found` if there is no such key.
  [[nodiscard]] outcome<std::string> get(std::string_view key) const;

  using visitor = std::function<void(std::string_view key, std::string_view value)>;
  [[nodiscard]] std::optional<failure> scan(std::string_view prefix, const visitor& visit) const;

  [[nodiscard]] outcome<record_batch> read_all() const;

  enum class direction : std::uint8_t { forwards, backwards };

  /// Visits the keys under `prefix`, from `start` on, for as long as `visit` returns true.
  [[nodiscard]] std::optional<failure>
  walk(std::string_view prefix, std::string_view start, direction way,
       const std::function<bool(std::string_view key, std::string_view value)>& visit) const;

  /// Whether the files would open again, whatever the caches still have.
  [[nodiscard]] std::optional<failure> check_files() const;

  /// All or nothing, and on disk when it returns.
  [[nodiscard]] std::optional<failure> write(const record_batch& batch) const;

private:
  explicit record_store(std::shared_ptr<rocksdb::DB> database) : database_(std::move(database)) {}

  std::shared_ptr<rocksdb::DB> database_;
  /// A write and its note in LAST-WRITE go together, whichever thread makes them.
  std::shared_ptr<std::mutex> writing_ = std::make_shared<std::mutex>();
};

/// Why records of the format `found` cannot be read.
failure unknown_format(std::string_view found, std::string_view known);

} // namespace fleetgate
