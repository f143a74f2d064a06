#include "adapters/cluster/membership.hpp"

#include "adapters/cluster/keys.hpp"
#include "adapters/http/url.hpp"
#include "adapters/system/random.hpp"
#include "messages/limits.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace fleetgate::cluster {
namespace {

std::string pass_label(std::string_view incarnation) {
  return fmt::format("a pass for {}", incarnation);
}

/// Records are sealed, so that access to etcd alone can neither add an owner nor draw requests.
boost::json::value open_record(const secret_box& box, const std::string& key,
                               const std::string& sealed) {
  return parse_own_json(box.open(sealed, key).value_or(secret{}).reveal());
}

} // namespace

membership::membership(io_context& io, etcd::access to, secret_box box, identity self)
  : store_(io, std::move(to)), box_(std::move(box)), self_(std::move(self)),
    mark_(node_mark(self_.name)), incarnation_(to_hex(random_bytes(16))),
    connections_(std::make_shared<http::client>(io)), lease_(store_),
    watch_(store_, std::string{keys::watched},
           [this](const auto& changes) { on_changes(changes); }) {}

// -- Its own place --------------------------------------------------------------------------------

void membership::join(std::function<void(std::optional<failure>)> done) {
  on_joined_ = std::move(done);
  beat();
}

void membership::beat() {
  if (stage_ != stage::member)
    return;
  const step_handler end =
      [this, began = std::chrono::steady_clock::now()](std::optional<failure> problem) {
        end_beat(began, std::move(problem));
      };
  lease_.renew([this, end](const std::optional<failure>& unrenewed) {
    if (unrenewed)
      return end(unrenewed);

    const auto go_on = [this, end](const std::optional<failure>& problem) {
      if (!problem && enrolled_ != lease_.id())
        enrol(end);
      // A full etcd still renews leases, so only a write shows whether it has room again.
      else if (!problem && store_.is_full())
        announce_owner(end);
      else
        end(problem);
    };
    if (on_joined_)
      return watch_.keep_current(go_on);
    is_watching_ = watch_.is_current();
    // It must not hold up the next renewal.
    watch_.keep_current([](const auto&) {});
    go_on(std::nullopt);
  });
}

void membership::enrol(const step_handler& done) {
  const auto key = keys::of(keys::members, self_.name);
  const boost::json::object record{
      {"url", self_.url}, {"home", self_.home}, {"incarnation", incarnation_}};
  const auto is_own = [this, key](const std::string& sealed) {
    return string_member(open_record(box_, key, sealed), "home") == self_.home;
  };
  const auto on_taken = [this, done,
                         id = lease_.id()](const outcome<std::optional<std::string>>& other) {
    if (!other)
      return done(other.error());
    if (*other)
      return done(failure{
          failure_code::name_taken,
          fmt::format("another node of the cluster is called {}; give this one its own --node-name",
                      self_.name)});
    announce_owner([this, done, id](const std::optional<failure>& problem) {
      enrolled_ = problem ? 0 : id;
      done(problem);
    });
  };
  lease_.take(key, box_.seal(secret{serialize(record)}, key), is_own, on_taken);
}

void membership::announce_owner(const step_handler& done) {
  const auto key = keys::of(keys::owners, self_.name);
  store_.put({key, box_.seal(secret{self_.owner}, key)}, [done](const auto& written) {
    done(written ? std::nullopt : std::optional{written.error()});
  });
}

/// A key that bears its name is its own only while the name is.
void membership::claim(const std::string& key, etcd::handler<std::optional<std::string>> done) {
  if (enrolled_ != lease_.id())
    return done(failure{failure_code::store_unavailable, "this node is not in the cluster", true});
  const auto is_own = [this](const std::string& holder) { return holder == self_.name; };
  lease_.take(key, self_.name, is_own, std::move(done));
}

void membership::end_beat(time_point began, std::optional<failure> problem) {
  if (on_joined_ && problem && !problem->retryable)
    return std::exchange(on_joined_, nullptr)(std::move(problem));
  if (problem && problem->code == failure_code::name_taken) {
    spdlog::error("{}", problem->message);
    return on_ousted();
  }
  etcd_problem_ = std::move(problem);
  if (!etcd_problem_ && !catalog_problem_ && (is_watching_ || on_joined_)) {
    heard_ = began;
    set_trust(true);
  } else if (std::chrono::steady_clock::now() > heard_ + self_.token_trust) {
    set_trust(false);
  }
  announce_view();
  after(store_.io(), etcd_problem_ ? limits::etcd_pause * 5 : limits::member_heartbeat,
        [this] { beat(); });
  if (on_joined_)
    std::exchange(on_joined_, nullptr)(std::nullopt);
}

bool membership::leave() {
  if (stage_ == stage::member) {
    stage_ = etcd_problem_ ? stage::gone : stage::leaving;
    if (stage_ == stage::leaving)
      lease_.revoke([this] { stage_ = stage::gone; });
  }
  return stage_ != stage::gone;
}

void membership::note_catalog(std::optional<failure> problem) {
  catalog_problem_ = std::move(problem);
  announce_view();
}

void membership::set_trust(bool trusts) {
  if (std::exchange(trusts_tokens_, trusts) == trusts)
    return;
  if (!trusts)
    spdlog::warn("no token but this node's owner's is taken until etcd is back");
  if (on_access)
    on_access();
}

// -- The others -----------------------------------------------------------------------------------

cluster_view membership::view() const {
  cluster_view seen{self_.name, {self_.name}};
  for (const auto& [mark, other] : others_)
    seen.members.insert(other.name);
  if (const auto& cause = etcd_problem_ ? etcd_problem_ : catalog_problem_)
    seen.problem = {failure_code::store_unavailable,
                    "This node serves its last verified generation, and takes no changes: " +
                        cause->message,
                    true};
  return seen;
}

void membership::announce_view() {
  const auto before = std::exchange(announced_, view());
  if (announced_.problem && !before.problem)
    spdlog::warn("{}", announced_.problem->message);
  else if (before.problem && !announced_.problem)
    spdlog::info("etcd is back");
  if (announced_.members != before.members)
    spdlog::info("the cluster has {}", fmt::join(announced_.members, ", "));
  for (const auto& one : listeners_)
    if (one.on_view && announced_ != before)
      one.on_view();
}

void membership::on_changes(const std::vector<etcd::entry>& changes) {
  bool has_member = false;
  for (const auto& change : changes) {
    lease_.note(change);
    if (change.key.starts_with(keys::members)) {
      note_member(change);
      has_member = true;
    } else if (change.key.starts_with(keys::owners)) {
      note_owner(change);
    }
  }
  if (has_member)
    announce_view();
  for (const auto& one : listeners_)
    if (one.on_changes)
      one.on_changes(changes);
}

void membership::note_member(const etcd::entry& change) {
  const auto name = change.key.substr(keys::members.size());
  const auto record = open_record(box_, change.key, change.value.value_or(""));
  const auto address = string_member(record, "url");
  const auto url = boost::urls::parse_uri(address);
  if (!url || name == self_.name) {
    others_.erase(node_mark(name));
    return;
  }
  auto& other = others_[node_mark(name)] = {
      name, address, http::origin_of(*url),
      secret{box_.seal(secret{self_.name}, pass_label(string_member(record, "incarnation")))}};
  other.origin.ca_file = self_.ca_file;
}

void membership::note_owner(const etcd::entry& change) {
  const auto name = change.key.substr(keys::owners.size());
  if (const auto digest = box_.open(change.value.value_or(""), change.key);
      digest && name != self_.name)
    owners_[name] = digest->reveal();
  else
    owners_.erase(name);
  if (on_access)
    on_access();
}

const member* membership::find(std::string_view mark) const {
  const auto found = others_.find(mark);
  return found != others_.end() ? &found->second : nullptr;
}

void membership::note_unreachable(std::string_view mark, std::string_view cause) {
  const auto found = others_.find(mark);
  const auto now = std::chrono::steady_clock::now();
  if (found == others_.end() || now < found->second.quiet_until)
    return;
  found->second.quiet_until = now + limits::member_lease;
  spdlog::warn("cannot reach the node {} at {}, so its clients must begin again: {}",
               found->second.name, found->second.url, printable(cause));
}

bool membership::admits(std::string_view pass) const {
  return box_.open(pass, pass_label(incarnation_)).has_value();
}

std::vector<std::string> membership::owners() const {
  std::vector<std::string> digests;
  digests.reserve(owners_.size());
  for (const auto& [name, digest] : owners_)
    digests.push_back(digest);
  return digests;
}

} // namespace fleetgate::cluster
