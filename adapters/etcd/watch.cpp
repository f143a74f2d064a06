#include "adapters/etcd/client.hpp"
#include "adapters/etcd/wire.hpp"
#include "adapters/http/url.hpp"
#include "adapters/io/line_splitter.hpp"
#include "messages/limits.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace fleetgate::etcd {
namespace {

/// Its response is a line of JSON for each batch of changes.
class watch_transfer final : public http::transfer {
public:
  watch_transfer(secret request, std::size_t prefix_size, client::watcher listener)
    : request_(std::move(request)), prefix_size_(prefix_size), listener_(std::move(listener)) {}

  void write_request(splice& out) const override { out << request_.reveal(); }
  void on_head(const http::head& /*response*/) override {}
  void on_complete() override { end(false); }
  void on_failure(const std::string& /*cause*/, bool /*was_sent*/) override { end(false); }

  void on_body(std::string_view piece) override {
    lines_.feed(piece, [this](const std::optional<std::string>& line) {
      if (!line)
        end(true);
      else if (!is_aborted())
        on_result(config::member(parse_own_json(*line), {"result"}));
    });
  }

private:
  void on_result(const boost::json::value& result) {
    if (!result.is_object() || config::member(result, {"canceled"}) == true)
      return end(number_at(result, {"compact_revision"}) != 0);
    if (config::member(result, {"created"}) == true)
      listener_.on_open();
    std::vector<entry> changes;
    for (const auto& event : config::array_at(result, {"events"})) {
      auto& change =
          changes.emplace_back(decode_entry(config::member(event, {"kv"}), prefix_size_));
      if (config::text_at(event, {"type"}) == "DELETE")
        change.value.reset();
    }
    if (!changes.empty())
      listener_.on_changes(std::move(changes));
  }

  void end(bool is_compacted) {
    if (is_aborted())
      return;
    abort();
    listener_.on_end(is_compacted);
  }

  secret request_;
  std::size_t prefix_size_;
  client::watcher listener_;
  line_splitter lines_{limits::etcd_answer_bytes};
};

} // namespace

std::shared_ptr<http::transfer> client::watch(const std::string& prefix, std::int64_t after,
                                              watcher listener) {
  boost::json::object order;
  order["create_request"] = boost::json::object{{"key", encode_key(prefix)},
                                                {"range_end", encode_key(end_of(prefix))},
                                                {"start_revision", after + 1}};
  const auto body = boost::json::serialize(order);
  const boost::urls::url_view url{to_.urls[member_]};
  const auto& token = token_.reveal();
  const auto made = std::make_shared<watch_transfer>(
      secret{fmt::format("POST /v3/watch HTTP/1.1\r\nHost: {}\r\n{}{}Content-Length: {}\r\n\r\n{}",
                         std::string_view{url.encoded_host_and_port()}, needs_leader,
                         token.empty() ? "" : fmt::format("Authorization: {}\r\n", token),
                         body.size(), body)},
      to_.prefix.size(), std::move(listener));
  auto origin = http::origin_of(url);
  origin.ca_file = to_.ca_file;
  connections_->send(origin, made);
  return made;
}

} // namespace fleetgate::etcd
