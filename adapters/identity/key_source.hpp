#pragma once

#include "adapters/http/fetch.hpp"
#include "adapters/identity/provider_settings.hpp"
#include "adapters/identity/signing_keys.hpp"

#include <functional>
#include <memory>

namespace fleetgate {

/// Why a provider cannot be used as it is set up, if so.
std::optional<failure> check_provider(const provider_settings& provider);

/// Keeps a provider's signing keys current. If it cannot be reached, the last ones stay.
class key_source : public std::enable_shared_from_this<key_source> {
public:
  using key_handler = std::function<void(std::vector<signing_key>)>;

  key_source(io_context& io, provider_settings provider, key_handler on_keys)
    : connections_(std::make_shared<http::client>(io)), provider_(std::move(provider)),
      on_keys_(std::move(on_keys)) {}

  /// Reads them now, and every `limits::key_refresh`.
  void keep_current();

  /// Reads them as soon as it may, and then calls `done`. All who wait share one reading.
  void refresh(std::function<void()> done);

  /// Calls `done` later, once the provider's metadata has been read or could not be.
  void with_metadata(std::function<void()> done);

  /// The way to an address that the metadata has under this name.
  [[nodiscard]] outcome<http::fetch_order> endpoint(std::string_view name) const;

  [[nodiscard]] const provider_settings& provider() const { return provider_; }
  [[nodiscard]] http::client& connections() const { return *connections_; }

  /// Why the last reading failed, if it did.
  [[nodiscard]] const std::optional<failure>& problem() const { return problem_; }

private:
  void read_metadata();
  void read_keys(const boost::json::value& metadata);
  void finish(std::optional<failure> problem);

  std::shared_ptr<http::client> connections_;
  provider_settings provider_;
  key_handler on_keys_;
  boost::json::value metadata_;
  std::vector<std::function<void()>> waiting_;
  time_point earliest_;
  std::optional<failure> problem_;
};

} // namespace fleetgate
