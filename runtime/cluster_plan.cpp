#include "runtime/cluster_plan.hpp"

#include "adapters/cluster/catalog_log.hpp"
#include "adapters/http/url.hpp"
#include "adapters/store/records.hpp"
#include "adapters/system/files.hpp"
#include "adapters/system/names.hpp"
#include "messages/text.hpp"

#include <boost/url/url_view.hpp>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace fleetgate {
namespace {

bool is_plain_and_remote(const std::string& address) {
  const boost::urls::url_view url{address};
  return url.scheme() == "http" && !http::is_loopback(url);
}

/// Several nodes may run on one machine.
std::string default_node_name(std::string_view home) {
  auto machine = machine_name();
  machine.resize(std::min(machine.find('.'), machine.size()));
  std::erase_if(machine, std::not_fn(is_name_character));
  return fmt::format("{}-{}", machine.substr(0, 40), home.substr(0, 4));
}

} // namespace

outcome<etcd::access> etcd_access_for(const node_settings& settings) {
  const auto& cluster = settings.cluster;
  etcd::access to{cluster.etcd, cluster.etcd_ca_file, cluster.etcd_user, {}, cluster.etcd_prefix};
  if (to.user.empty())
    return to;
  if (!settings.allow_plain_http && std::ranges::any_of(to.urls, is_plain_and_remote))
    return failure{
        .message = "etcd's password would cross the network in plain text; use https:// in --etcd"};
  const auto password = read_trimmed(cluster.etcd_password_file);
  if (!password)
    return password.error();
  to.password = secret{*password};
  return to;
}

outcome<cluster::identity> identity_for(const serve_order& order, const secret& owner_token,
                                        const std::string& address) {
  const auto& cluster = order.settings.cluster;
  const auto& url = cluster.node_url.empty() ? address : cluster.node_url;
  if (url.find("//0.0.0.0:") != std::string::npos || url.find("//[::]:") != std::string::npos)
    return failure{.message = "a node that listens on all addresses needs --node-url, where the "
                              "other nodes reach it"};
  const auto place = sha256(fmt::format("{}\n{}", machine_name(), order.files.root().string()));
  const auto owner = sha256(owner_token.reveal());
  return cluster::identity{cluster.node_name.empty() ? default_node_name(place) : cluster.node_name,
                           url,
                           owner,
                           sha256(place + owner),
                           cluster.node_ca_file,
                           seconds{cluster.token_trust_s}};
}

outcome<catalog_store> open_shared_store(const serve_order& order) {
  const auto& key_file = order.settings.secret_key_file;
  if (key_file.empty())
    return failure{
        .message =
            "the nodes of a cluster share one key; make it with \"openssl rand -base64 32\", "
            "and point FLEETGATE_SECRET_KEY_FILE at it"};
  const auto box = secret_box::load(key_file);
  const auto to = box ? etcd_access_for(order.settings) : box.error();
  const auto mirror =
      to ? record_store::open(order.files.mirror(), records::format_version) : to.error();
  if (!mirror)
    return mirror.error();
  if (record_store::exists(order.files.store()))
    spdlog::warn("{} is not served in a cluster; backup and restore bring its catalog there",
                 order.files.store().string());
  const auto log = cluster::open_catalog_log(*to, *mirror, *box);
  // Of several nodes that begin a cluster at once, one writes its first records.
  while (true) {
    if (const auto changed = log->catch_up();
        !changed && (!changed.error().retryable || !mirror->get(records::format_key)))
      return changed.error();
    auto store = catalog_store::open(log, *box);
    if (store || store.error().code != failure_code::catalog_generation_stale)
      return store;
  }
}

} // namespace fleetgate
