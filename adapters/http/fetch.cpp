#include "adapters/http/fetch.hpp"

#include "adapters/http/url.hpp"
#include "messages/limits.hpp"
#include "messages/version.hpp"

#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace fleetgate::http {
namespace {

using handler = std::function<void(outcome<boost::json::object>)>;

class json_fetch final : public transfer {
public:
  json_fetch(const boost::urls::url_view& url, handler done)
    : authority_(url.encoded_host_and_port()), target_(target_of(url)), done_(std::move(done)) {}

  void write_request(splice& out) const override {
    out << "GET " << target_.reveal() << " HTTP/1.1\r\nHost: " << authority_
        << "\r\nAccept: application/json\r\nUser-Agent: fleetgate/" << product_version()
        << "\r\n\r\n";
  }

  void on_head(const head& response) override {
    if (response.status != 200)
      on_failure(fmt::format("it answered HTTP {}", response.status), true);
  }

  void on_body(std::string_view piece) override {
    if ((body_ += piece).size() > limits::fetched_bytes)
      on_failure("its answer is too large", true);
  }

  void on_complete() override {
    boost::json::error_code gives_null;
    auto parsed = boost::json::parse(body_, gives_null);
    if (!parsed.is_object())
      return on_failure("its answer is no JSON object", true);
    if (const auto done = std::exchange(done_, nullptr))
      done(std::move(parsed.get_object()));
  }

  void on_failure(const std::string& cause, bool /*was_sent*/) override {
    abort();
    if (const auto done = std::exchange(done_, nullptr))
      done(failure{failure_code::node_unavailable, fmt::format("{}: {}", authority_, cause), true});
  }

private:
  std::string authority_;
  secret target_;
  handler done_;
  std::string body_;
};

} // namespace

void fetch_json(client& connections, const fetch_order& order, handler done) {
  const auto url = boost::urls::parse_uri(order.url);
  if (!url || url->encoded_host().empty() ||
      (url->scheme_id() != boost::urls::scheme::http &&
       url->scheme_id() != boost::urls::scheme::https))
    return done(failure{failure_code::invalid_input, "an address is no http:// or https:// URL"});
  auto origin = origin_of(*url);
  origin.ca_file = order.ca_file;
  origin.public_only = order.public_only;
  const auto request = std::make_shared<json_fetch>(*url, std::move(done));
  after(connections.io(), limits::fetch_time, [late = std::weak_ptr{request}] {
    if (const auto open = late.lock())
      open->on_failure(fmt::format("no answer within {} s", limits::fetch_time.count()), true);
  });
  connections.send(origin, request);
}

} // namespace fleetgate::http
