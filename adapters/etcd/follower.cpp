#include "adapters/etcd/follower.hpp"

#include "messages/limits.hpp"

namespace fleetgate::etcd {

void follower::keep_current(const std::function<void(std::optional<failure>)>& done) {
  const auto age = std::chrono::steady_clock::now() - watch_began_;
  if (is_opening_ || (watch_ && watched_member_ == store_.member() &&
                      age < (is_open_ ? limits::etcd_watch_life : limits::etcd_attempt)))
    return done(std::nullopt);
  if (const auto old = std::exchange(watch_, nullptr))
    old->abort();
  is_open_ = false;
  is_opening_ = true;
  // A watch makes one attempt, so this finds a member that answers, and a token that it takes.
  store_.get(prefix_, [this, done](const outcome<entry_list>& probe) {
    // An etcd that was restored from a snapshot has gone back in time.
    if (probe && (revision_ == 0 || probe->revision < revision_))
      return reload(done);
    is_opening_ = false;
    if (probe)
      open_watch();
    done(probe ? std::nullopt : std::optional{probe.error()});
  });
}

void follower::reload(const std::function<void(std::optional<failure>)>& done) {
  store_.list(prefix_, [this, done](outcome<entry_list> all) {
    is_opening_ = false;
    if (!all)
      return done(all.error());
    auto gone = known_;
    std::vector<entry> changes;
    for (auto& found : all->entries)
      if (const auto before = gone.extract(found.key); !before || before.mapped() != found.revision)
        changes.push_back(std::move(found));
    for (const auto& [key, revision] : gone)
      changes.push_back({key, std::nullopt, all->revision});
    revision_ = all->revision;
    report(changes);
    open_watch();
    done(std::nullopt);
  });
}

void follower::open_watch() {
  watched_member_ = store_.member();
  watch_began_ = std::chrono::steady_clock::now();
  const auto on_changes = [this](const std::vector<entry>& changes) {
    revision_ = changes.back().revision;
    report(changes);
  };
  const auto on_end = [this](bool is_compacted) {
    is_open_ = false;
    revision_ = is_compacted ? 0 : revision_;
    after(store_.io(), limits::etcd_pause, [this, ended = watch_] {
      if (watch_ != ended)
        return;
      watch_.reset();
      keep_current([](const auto&) {});
    });
  };
  watch_ = store_.watch(prefix_, revision_, {[this] { is_open_ = true; }, on_changes, on_end});
}

void follower::report(const std::vector<entry>& changes) {
  for (const auto& change : changes) {
    if (change.value)
      known_[change.key] = change.revision;
    else
      known_.erase(change.key);
  }
  on_changes_(changes);
}

} // namespace fleetgate::etcd
