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

using handler = std::function<void(outcome<fetched>)>;

class json_fetch final : public transfer {
public:
  json_fetch(const boost::urls::url_view& url, fetch_order order, handler done)
    : authority_(url.encoded_host_and_port()), target_(target_of(url)), order_(std::move(order)),
      done_(std::move(done)) {}

  void write_request(splice& out) const override {
    out << (order_.content_type.empty() ? "GET " : "POST ") << target_.reveal()
        << " HTTP/1.1\r\nHost: " << authority_ << "\r\nAccept: application/json"
        << (order_.wants_head_alone ? ", text/event-stream" : "") << "\r\nUser-Agent: fleetgate/"
        << product_version() << "\r\n";
    if (const auto& authorization = order_.authorization.reveal(); !authorization.empty())
      out << "Authorization: " << authorization << "\r\n";
    out << order_.headers.reveal();
    if (!order_.content_type.empty())
      out << "Content-Type: " << order_.content_type
          << "\r\nContent-Length: " << order_.body.reveal().size() << "\r\n";
    out << "\r\n" << order_.body.reveal();
  }

  void on_head(const head& response) override {
    answer_ = {response.status, {}, response.get_all("www-authenticate")};
    if (order_.wants_head_alone) {
      abort();
      finish(std::move(answer_));
    }
  }

  void on_body(std::string_view piece) override {
    body_ += piece;
    if (body_.size() > order_.most_bytes)
      on_failure("its answer is too large", true);
  }

  void on_complete() override {
    boost::json::error_code gives_null;
    answer_.body = boost::json::parse(body_, gives_null);
    finish(std::move(answer_));
  }

  void on_failure(const std::string& cause, bool /*was_sent*/) override {
    abort();
    finish(failure{failure_code::child_unavailable,
                   order_.socket.empty() ? fmt::format("{}: {}", authority_, cause) : cause, true});
  }

private:
  void finish(outcome<fetched> result) {
    if (const auto done = std::exchange(done_, nullptr))
      done(std::move(result));
  }

  std::string authority_;
  secret target_;
  fetch_order order_;
  handler done_;
  fetched answer_;
  std::string body_;
};

} // namespace

void fetch(client& connections, fetch_order order, handler done) {
  const auto address = std::move(order.url);
  const auto url = boost::urls::parse_uri(address);
  if (!url || url->encoded_host().empty() ||
      (url->scheme_id() != boost::urls::scheme::http &&
       url->scheme_id() != boost::urls::scheme::https))
    return done(failure{failure_code::invalid_input, "an address is no http:// or https:// URL"});
  auto origin = origin_of(*url);
  origin.ca_file = order.ca_file;
  origin.public_only = order.public_only;
  origin.socket = order.socket;
  const auto patience = order.patience;
  const auto request = std::make_shared<json_fetch>(*url, std::move(order), std::move(done));
  after(connections.io(), patience, [patience, late = std::weak_ptr{request}] {
    if (const auto open = late.lock())
      open->on_failure(fmt::format("no answer within {} s", patience.count()), true);
  });
  connections.send(origin, request);
}

void fetch_object(client& connections, fetch_order order,
                  std::function<void(outcome<boost::json::value>)> done) {
  fetch(connections, std::move(order), [done = std::move(done)](outcome<fetched> answer) {
    if (!answer)
      done(answer.error());
    else if (answer->status == 200 && answer->body.is_object())
      done(std::move(answer->body));
    else
      done(failure{failure_code::child_unavailable,
                   fmt::format("it answered HTTP {}, and no JSON object", answer->status), true});
  });
}

} // namespace fleetgate::http
