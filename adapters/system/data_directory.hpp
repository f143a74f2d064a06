#pragma once

#include "messages/failure.hpp"

#include <filesystem>
#include <optional>

namespace fleetgate {

/// Where one node keeps everything.
class data_directory {
public:
  explicit data_directory(const std::filesystem::path& root);

  /// `fleetgate` under XDG_DATA_HOME, or under ~/.local/share.
  static std::filesystem::path default_root();

  /// Makes it if need be, and closes it to other users.
  [[nodiscard]] std::optional<failure> create() const;

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path store() const { return root_ / "store"; }
  /// In a cluster, this node's copy of the catalog.
  [[nodiscard]] std::filesystem::path mirror() const { return root_ / "mirror"; }
  [[nodiscard]] std::filesystem::path audit() const { return root_ / "audit"; }
  [[nodiscard]] std::filesystem::path graph() const { return root_ / "graph"; }
  [[nodiscard]] std::filesystem::path secret_key() const { return root_ / "secret.key"; }
  [[nodiscard]] std::filesystem::path owner_token() const { return root_ / "owner.token"; }
  [[nodiscard]] std::filesystem::path socket() const { return root_ / "node.sock"; }
  /// What it last served with.
  [[nodiscard]] std::filesystem::path settings() const { return root_ / "settings.json"; }
  /// The log of a node that runs in the background.
  [[nodiscard]] std::filesystem::path log() const { return root_ / "node.log"; }
  /// Leads a browser to the last link of `fleetgate dashboard`.
  [[nodiscard]] std::filesystem::path dashboard_page() const { return root_ / "dashboard.html"; }
  /// The running node holds it.
  [[nodiscard]] std::filesystem::path node_lock() const { return root_ / "node.lock"; }
  /// Whoever is starting a node holds it.
  [[nodiscard]] std::filesystem::path start_lock() const { return root_ / "start.lock"; }
  /// Exists from `stop` until the next start, and keeps open attachments from undoing the stop.
  [[nodiscard]] std::filesystem::path stop_marker() const { return root_ / "stopped"; }

private:
  std::filesystem::path root_;
};

} // namespace fleetgate
