#include "adapters/http/client.hpp"

#include "adapters/http/inflater.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <optional>

namespace fleetgate::http {

class pooled_connection final : public std::enable_shared_from_this<pooled_connection>,
                                private parser::events {
public:
  pooled_connection(std::shared_ptr<client> owner, network_origin target, channel_ptr stream)
    : owner_(std::move(owner)), target_(std::move(target)), stream_(std::move(stream)) {
    owner_->open_.insert(this);
  }

  pooled_connection(const pooled_connection&) = delete;
  pooled_connection& operator=(const pooled_connection&) = delete;
  ~pooled_connection() { owner_->open_.erase(this); }

  /// Reading goes on while it is idle, so that a server's close is seen before the next request.
  void open() {
    stream_->read([self = shared_from_this()](std::string_view data) { self->on_bytes(data); },
                  [self = shared_from_this()](const std::string& error) { self->on_end(error); });
  }

  void carry(std::shared_ptr<transfer> request) {
    transfer_ = std::move(request);
    transfer_->connection_ = weak_from_this();
    transfer_->write_request(stream_->output());
    stream_->flush();
  }

  [[nodiscard]] bool is_usable() const {
    return is_open_ && std::chrono::steady_clock::now() < usable_until_;
  }

  void close() {
    is_open_ = false;
    parser_.stop();
    stream_->close();
    transfer_.reset();
  }

private:
  void on_bytes(std::string_view data) {
    // The transfer may abort itself from inside one of its calls.
    const auto current = transfer_;
    if (!current)
      return close();
    parser_.feed(data);
    if (transfer_ && std::exchange(transfer_->abandoned_, false))
      after(owner_->io_, limits::pooled_connection_idle, [late = std::weak_ptr{transfer_}] {
        if (const auto unfinished = late.lock())
          unfinished->abort();
      });
    if (transfer_)
      return;
    // Bytes beyond the response would pass for the answer to the next caller's request.
    if (!is_open_ || parser_.kept_bytes() > 0)
      return close();
    parser_.next_message();
    usable_until_ = std::chrono::steady_clock::now() + limits::pooled_connection_idle;
    owner_->park(target_, shared_from_this());
  }

  void on_end(const std::string& error) {
    is_open_ = false;
    const auto current = transfer_;
    parser_.feed_end();
    fail(error.empty() ? "the connection was closed" : error);
  }

  void on_head(const head& response) override {
    if (is_interim())
      return;
    const auto coding = response.get("content-encoding");
    if (!coding.empty() && !equals_ignoring_case(coding, "identity"))
      inflater_.emplace();
    transfer_->on_head(response);
  }

  void on_body(std::string_view piece) override {
    const auto pass_on = [this](std::string_view plain) {
      transfer_->on_body(plain);
      return transfer_ != nullptr;
    };
    if (!inflater_)
      pass_on(piece);
    else if (!inflater_->feed(piece, pass_on))
      fail("its body is not in the gzip or deflate coding");
  }

  void on_complete() override {
    if (is_interim())
      return parser_.next_message();
    const auto done = std::exchange(transfer_, nullptr);
    done->connection_.reset();
    inflater_.reset();
    // A server that answered before it had read the request may be out of step with it.
    is_open_ = is_open_ && parser_.current().keep_alive && stream_->backlog() == 0;
    done->on_complete();
  }

  void on_malformed(const std::string& cause, bool /*is_too_large*/) override {
    fail("its response is not HTTP: " + cause);
  }

  [[nodiscard]] bool is_interim() const { return parser_.current().status < 200; }

  void fail(const std::string& cause) {
    const auto failed = transfer_;
    close();
    if (failed)
      failed->on_failure(cause, true);
  }

  std::shared_ptr<client> owner_;
  network_origin target_;
  channel_ptr stream_;
  parser parser_{parser::reading::responses, *this};
  std::optional<inflater> inflater_;
  std::shared_ptr<transfer> transfer_;
  time_point usable_until_;
  bool is_open_ = true;
};

void transfer::abort() {
  aborted_ = true;
  if (const auto connection = std::exchange(connection_, {}).lock())
    connection->close();
}

void client::send(const network_origin& target, const std::shared_ptr<transfer>& request) {
  if (request->aborted_)
    return;
  for (auto& idle = idle_[target]; !idle.empty();) {
    const auto connection = std::move(idle.back());
    idle.pop_back();
    if (connection->is_usable())
      return connection->carry(request);
    connection->close();
  }
  dial(io_, target, [self = shared_from_this(), target, request](outcome<channel_ptr> stream) {
    if (request->aborted_)
      return;
    if (!stream)
      return request->on_failure(stream.error().message, false);
    const auto connection = std::make_shared<pooled_connection>(self, target, std::move(*stream));
    connection->open();
    connection->carry(request);
  });
}

void client::close() {
  while (!open_.empty())
    open_.extract(open_.begin()).value()->shared_from_this()->close();
  idle_.clear();
}

void client::park(const network_origin& target, std::shared_ptr<pooled_connection> connection) {
  idle_[target].push_back(std::move(connection));
  if (std::exchange(sweep_is_planned_, true))
    return;
  after(io_, limits::pooled_connection_idle, [self = shared_from_this()] { self->sweep(); });
}

void client::sweep() {
  for (auto& [target, idle] : idle_) {
    std::erase_if(idle, [](const auto& connection) {
      const bool is_stale = !connection->is_usable();
      if (is_stale)
        connection->close();
      return is_stale;
    });
  }
  std::erase_if(idle_, [](const auto& entry) { return entry.second.empty(); });
  sweep_is_planned_ = !idle_.empty();
  if (sweep_is_planned_)
    after(io_, limits::pooled_connection_idle, [self = shared_from_this()] { self->sweep(); });
}

} // namespace fleetgate::http
