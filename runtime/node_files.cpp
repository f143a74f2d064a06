#include "runtime/node_files.hpp"

#include "adapters/server/authenticator.hpp"
#include "adapters/store/records.hpp"
#include "adapters/system/files.hpp"
#include "adapters/system/unix_socket.hpp"
#include "runtime/cluster_plan.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

namespace fs = std::filesystem;

bool is_missing(const fs::path& path) {
  std::error_code unreadable;
  return !fs::exists(path, unreadable) && !unreadable;
}

/// A node that holds the lock and does not answer is starting or stopping, and is worth the wait.
outcome<descriptor> take_lock(const data_directory& files) {
  constexpr milliseconds step{50};
  for (milliseconds waited{}; waited < limits::node_wait && !connect_to_unix_socket(files.socket());
       waited += step)
    if (auto lock = lock_file(files.node_lock(), step))
      return lock;
  return failure{
      failure_code::node_unavailable,
      fmt::format("a node already runs in {}; end it with: fleetgate stop", files.root().string())};
}

outcome<secret> read_owner_token(const data_directory& files) {
  constexpr std::size_t shortest_token = 16;
  if (is_missing(files.owner_token()))
    if (auto problem =
            write_private(files.owner_token(), authenticator::mint_token().reveal() + "\n"))
      return *problem;
  const auto token = read_trimmed(files.owner_token());
  if (!token)
    return token.error();
  if (token->size() < shortest_token)
    return failure{failure_code::invalid_input,
                   fmt::format("{} holds fewer than {} characters; delete it to get a new token",
                               files.owner_token().string(), shortest_token)};
  return secret{*token};
}

outcome<catalog_store> open_store(const data_directory& files, const fs::path& own_key) {
  // A new key beside an old store would only hide that the right one is lost.
  if (own_key.empty() && !record_store::exists(files.store()) && is_missing(files.secret_key()))
    if (auto problem = secret_box::create_key(files.secret_key()))
      return *problem;
  auto box = secret_box::load(own_key.empty() ? files.secret_key() : own_key);
  if (!box)
    return box.error();
  auto stored = record_store::open(files.store(), records::format_version);
  if (!stored)
    return stored.error();
  return catalog_store::open(std::move(*stored), std::move(*box));
}

} // namespace

outcome<node_files> open_node_files(const serve_order& order) {
  const auto& files = order.files;
  if (auto problem = files.create())
    return *problem;
  auto lock = take_lock(files);
  if (!lock)
    return lock.error();
  auto token = read_owner_token(files);
  if (!token)
    return token.error();
  auto store = order.settings.cluster.etcd.empty()
                   ? open_store(files, order.settings.secret_key_file)
                   : open_shared_store(order);
  auto catalog = store ? store->read() : store.error();
  auto credentials = catalog ? store->credentials().read() : catalog.error();
  if (!credentials)
    return failure{credentials.error().code,
                   fmt::format("{}: {}", files.root().string(), credentials.error().message)};
  return node_files{std::move(*lock), std::move(*token), std::move(*store), std::move(*catalog),
                    std::move(*credentials)};
}

} // namespace fleetgate
