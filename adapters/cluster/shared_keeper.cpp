#include "adapters/cluster/shared_keeper.hpp"

#include "adapters/cluster/keys.hpp"

namespace fleetgate::cluster {
namespace {

class shared_keeper final : public oauth::credential_keeper {
public:
  explicit shared_keeper(membership& node) : node_(node) {}

  [[nodiscard]] bool is_shared() const override { return true; }

  void follow(change_handler on_change) override {
    on_change_ = std::move(on_change);
    node_.listen({.on_changes = [this](const std::vector<etcd::entry>& changes) {
      for (const auto& change : changes)
        if (change.key.starts_with(keys::credentials))
          take_in(change);
    }});
  }

  /// One at a time, as a transaction has one guard here, and room for few keys anyway.
  void write(credential_table changes, oauth::result_handler done) override {
    write_next(std::make_shared<open_write>(open_write{std::move(changes), std::move(done)}));
  }

  void reserve(const listing_key& login, std::function<void(outcome<oauth::turn>)> done) override {
    try_to_lock(credentials_key(login), std::chrono::steady_clock::now() + limits::renewal_wait,
                [done = std::move(done)](outcome<oauth::turn> alone) {
                  if (alone)
                    return done(std::move(alone));
                  done(failure{failure_code::store_unavailable,
                               "has a login that cannot be renewed now: " + alone.error().message,
                               true});
                });
  }

private:
  struct open_write {
    credential_table changes;
    oauth::result_handler done;
    std::optional<failure> problem;
  };

  struct record_state {
    /// Of the last change that the vault knows of, which may be a deletion.
    std::int64_t revision = 0;
    bool exists = false;
  };

  void take_in(const etcd::entry& change) {
    if (change.key == being_written_)
      return heard_meanwhile_.push_back(change);
    auto& known = records_[change.key];
    if (change.revision <= known.revision)
      return;
    known = {change.revision, change.value.has_value()};
    const auto key = std::string_view{change.key}.substr(keys::watched.size());
    on_change_(login_of(key),
               change.value ? open_credentials(*change.value, key, node_.box()) : credentials{});
  }

  void write_next(const std::shared_ptr<open_write>& open) {
    const auto next = open->changes.extract(open->changes.begin());
    const auto key = credentials_key(next.key());
    const etcd::entry wanted{keys::of(keys::watched, key),
                             seal_credentials(next.mapped(), key, node_.box())};
    const auto& known = records_[wanted.key];
    being_written_ = wanted.key;
    node_.store().commit({wanted.key, known.exists ? known.revision : 0, {wanted}},
                         [this, open, wanted](const outcome<etcd::verdict>& given) {
                           being_written_.clear();
                           const auto heard = std::exchange(heard_meanwhile_, {});
                           if (auto problem = given ? settle(wanted, *given) : given.error())
                             open->problem = std::move(problem);
                           if (open->changes.empty() || !given)
                             open->done(open->problem);
                           else
                             write_next(open);
                           for (const auto& change : heard)
                             take_in(change);
                         });
  }

  std::optional<failure> settle(const etcd::entry& wanted, const etcd::verdict& given) {
    auto found = given.found;
    if (given.succeeded || !found.value)
      found.revision = given.revision;
    if (given.succeeded || found.value == wanted.value) {
      records_[wanted.key] = {found.revision, wanted.value.has_value()};
      return std::nullopt;
    }
    // It counts whatever its revision, as etcd may have been restored from a snapshot.
    records_.erase(wanted.key);
    take_in(found);
    return failure{failure_code::store_unavailable, "another node has just changed it", true};
  }

  void try_to_lock(const std::string& key, time_point deadline,
                   const etcd::handler<oauth::turn>& done) {
    const auto lock = keys::of(keys::locks, key);
    node_.claim(lock, [=, this](const outcome<std::optional<std::string>>& other) {
      if (!other)
        done(other.error());
      else if (!*other)
        read_latest(key, oauth::turn{nullptr, [this, lock](void*) { node_.keys().give_up(lock); }},
                    done);
      else if (std::chrono::steady_clock::now() > deadline)
        done(failure{failure_code::store_unavailable, "another node has been at it for too long",
                     true});
      else
        after(node_.store().io(), limits::etcd_pause,
              [=, this] { try_to_lock(key, deadline, done); });
    });
  }

  /// The watch may not yet have brought what the lock's last holder wrote.
  void read_latest(const std::string& key, const oauth::turn& lock,
                   const etcd::handler<oauth::turn>& done) {
    const auto stored = keys::of(keys::watched, key);
    node_.store().get(stored, [=, this](const outcome<etcd::entry_list>& found) {
      if (!found)
        return done(found.error());
      take_in(found->entries.empty() ? etcd::entry{stored, std::nullopt, found->revision}
                                     : found->entries.front());
      done(lock);
    });
  }

  membership& node_;
  change_handler on_change_;
  std::map<std::string, record_state> records_;
  /// The vault must hear of its own write before it hears of any later one.
  std::string being_written_;
  std::vector<etcd::entry> heard_meanwhile_;
};

} // namespace

std::unique_ptr<oauth::credential_keeper> share_credentials(membership& node) {
  return std::make_unique<shared_keeper>(node);
}

} // namespace fleetgate::cluster
