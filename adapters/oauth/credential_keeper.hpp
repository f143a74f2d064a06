#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/store/credential_store.hpp"

#include <functional>
#include <memory>

namespace fleetgate::oauth {

/// Gets nothing if all went well.
using result_handler = std::function<void(std::optional<failure>)>;

/// The right to change an account. The next in line begins when its last copy is gone.
using turn = std::shared_ptr<void>;

/// Where the vault's credentials are stored: on this node, or for a whole cluster. It never blocks.
class credential_keeper {
public:
  using change_handler = std::function<void(const listing_key& login, credentials stored)>;

  virtual ~credential_keeper() = default;

  [[nodiscard]] virtual bool is_shared() const = 0;

  /// `on_change` gets all that are stored, and then what other nodes change. Empty ones are gone.
  virtual void follow(change_handler on_change) = 0;

  /// Those that are empty are deleted. All is durable when `done` hears of no failure.
  virtual void write(credential_table changes, result_handler done) = 0;

  /// Waits until no other node is renewing this login, and until `on_change` has had its latest.
  virtual void reserve(const listing_key& login, std::function<void(outcome<turn>)> done) = 0;
};

class local_keeper final : public credential_keeper {
public:
  local_keeper(io_context& io, credential_store store, credential_table stored)
    : io_(io), store_(std::move(store)), stored_(std::move(stored)) {}

  [[nodiscard]] bool is_shared() const override { return false; }

  void follow(change_handler on_change) override {
    for (auto& [login, held] : std::exchange(stored_, {}))
      on_change(login, std::move(held));
  }

  void write(credential_table changes, result_handler done) override {
    const auto problem = std::make_shared<std::optional<failure>>();
    offload(
        io_, [this, problem, changes = std::move(changes)] { *problem = store_.write(changes); },
        [problem, done = std::move(done)] { done(*problem); });
  }

  void reserve(const listing_key& /*login*/, std::function<void(outcome<turn>)> done) override {
    done(turn{});
  }

private:
  io_context& io_;
  credential_store store_;
  credential_table stored_;
};

} // namespace fleetgate::oauth
