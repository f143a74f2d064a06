#include "adapters/cluster/lease.hpp"

#include "messages/limits.hpp"

namespace fleetgate::cluster {
namespace {

time_point clock_now() {
  return std::chrono::steady_clock::now();
}

failure no_lease() {
  return {failure_code::store_unavailable, "this node has lost touch with etcd", true};
}

} // namespace

void lease::renew(const std::function<void(std::optional<failure>)>& done) {
  // etcd counts from some time after this.
  const auto asked = clock_now();
  if (id_ == 0)
    return store_.grant_lease(limits::member_lease,
                              [this, asked, done](const outcome<std::int64_t>& granted) {
                                if (is_revoked_)
                                  return;
                                if (!granted)
                                  return done(granted.error());
                                id_ = *granted;
                                extend(asked);
                                done(std::nullopt);
                              });
  store_.renew_lease(id_, [this, asked, done](const outcome<bool>& exists) {
    if (is_revoked_)
      return;
    if (!exists)
      return done(exists.error());
    if (*exists) {
      extend(asked);
      return done(std::nullopt);
    }
    id_ = 0;
    stored_.clear();
    lapse();
    renew(done);
  });
}

void lease::revoke(std::function<void()> done) {
  is_revoked_ = true;
  safe_until_ = {};
  store_.revoke_lease(std::exchange(id_, 0), std::move(done));
}

void lease::extend(time_point asked) {
  safe_until_ = asked + limits::member_fence;
  after(store_.io(), std::chrono::ceil<milliseconds>(safe_until_ - clock_now()),
        [this, until = safe_until_] {
          if (safe_until_ == until)
            lapse();
        });
  on_renewal(safe_until_);
  reconcile();
}

void lease::lapse() {
  safe_until_ = {};
  on_lapse();
}

void lease::take(const std::string& key, const std::string& value, replace_rule may_replace,
                 etcd::handler<std::optional<std::string>> done) {
  if (clock_now() >= safe_until_)
    return done(no_lease());
  wanted_.insert(key);
  try_to_take({{key, value, 0, id_}, std::move(may_replace), std::move(done)}, 0);
}

/// Even its own key is put again, so that no deletion that is on its way can remove it.
void lease::try_to_take(const attempt& open, std::int64_t revision) {
  store_.commit({open.wanted.key, revision, {open.wanted}},
                [this, open](const outcome<etcd::verdict>& given) {
                  const bool still_holds = open.wanted.lease == id_ && clock_now() < safe_until_;
                  if (given && still_holds && given->succeeded) {
                    stored_[open.wanted.key] = given->revision;
                    return open.done(std::nullopt);
                  }
                  if (given && still_holds &&
                      (!given->found.value || open.may_replace(*given->found.value)))
                    return try_to_take(open, given->found.revision);
                  wanted_.erase(open.wanted.key);
                  if (given && still_holds)
                    open.done(given->found.value);
                  else
                    open.done(given ? no_lease() : given.error());
                });
}

void lease::post(const std::string& key, const std::string& value) {
  posted_[key] = value;
  if (id_ != 0)
    store_.put({key, value, 0, id_}, [](const auto&) {});
}

void lease::give_up(const std::string& key) {
  wanted_.erase(key);
  posted_.erase(key);
  if (const auto found = stored_.find(key); found != stored_.end())
    remove(key, found->second);
}

void lease::note(const etcd::entry& change) {
  const auto found = stored_.find(change.key);
  if (found != stored_.end() && found->second > change.revision)
    return;
  if (change.value && change.lease == id_ && id_ != 0)
    stored_[change.key] = change.revision;
  else
    stored_.erase(change.key);
}

void lease::remove(const std::string& key, std::int64_t revision) {
  store_.commit({key, revision, {{key}}}, [](const auto&) {});
}

/// Makes up for requests that have failed, or have taken effect late.
void lease::reconcile() {
  for (const auto& [key, revision] : stored_)
    if (!wanted_.contains(key) && !posted_.contains(key))
      remove(key, revision);
  for (const auto& [key, value] : posted_)
    if (!stored_.contains(key))
      store_.put({key, value, 0, id_}, [](const auto&) {});
}

} // namespace fleetgate::cluster
