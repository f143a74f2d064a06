#include "adapters/http/parser.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include <limits>

namespace fleetgate::http {

namespace beast_http = boost::beast::http;
using boost::beast::error_code;

std::string_view head::get(std::string_view name) const {
  const std::string_view text = text_;
  for (const auto& [offset, name_size, value_size] : fields_)
    if (name_size == name.size() && equals_ignoring_case(text.substr(offset, name_size), name))
      return text.substr(offset + name_size, value_size);
  return {};
}

std::string head::get_all(std::string_view name) const {
  const std::string_view text = text_;
  std::string list;
  for (const auto& [offset, name_size, value_size] : fields_)
    if (equals_ignoring_case(text.substr(offset, name_size), name))
      list.append(list.empty() ? "" : ", ").append(text.substr(offset + name_size, value_size));
  return list;
}

bool head::has_content_type(std::string_view type) const {
  const auto value = get("content-type");
  return equals_ignoring_case(value.substr(0, type.size()), type) &&
         (value.size() == type.size() || value[type.size()] == ';' || value[type.size()] == ' ');
}

std::vector<std::pair<std::string_view, std::string_view>>
head::all_after(std::string_view prefix) const {
  const std::string_view text = text_;
  std::vector<std::pair<std::string_view, std::string_view>> found;
  for (const auto& [offset, name_size, value_size] : fields_)
    if (name_size > prefix.size() &&
        equals_ignoring_case(text.substr(offset, prefix.size()), prefix))
      found.emplace_back(text.substr(offset + prefix.size(), name_size - prefix.size()),
                         text.substr(offset + name_size, value_size));
  return found;
}

void head::add(std::string_view name, std::string_view value) {
  fields_.push_back({text_.size(), name.size(), value.size()});
  text_.append(name).append(value);
}

void head::clear_fields() {
  text_.clear();
  fields_.clear();
}

/// Hides from `parser` that Beast has one type for requests and another for responses.
class parser::engine {
public:
  virtual ~engine() = default;
  virtual void restart() = 0;
  virtual std::size_t put(std::string_view data, error_code& error) = 0;
  virtual void put_end() = 0;
  [[nodiscard]] virtual bool has_head() const = 0;
  [[nodiscard]] virtual bool is_done() const = 0;
};

/// Beast's grammar without its field container, which costs an allocation for each header.
template <bool IsRequest>
class parser::beast_engine final : public engine {
public:
  explicit beast_engine(parser& owner)
    : owner_(owner), message_(std::make_unique<grammar>(owner)) {}

  void restart() override {
    std::destroy_at(message_.get());
    std::construct_at(message_.get(), owner_);
  }

  std::size_t put(std::string_view data, error_code& error) override {
    return message_->put(boost::asio::buffer(data.data(), data.size()), error);
  }

  void put_end() override {
    error_code cut_short;
    if (message_->got_some())
      message_->put_eof(cut_short);
  }

  [[nodiscard]] bool has_head() const override { return message_->is_header_done(); }
  [[nodiscard]] bool is_done() const override { return message_->is_done(); }

private:
  class grammar final : public beast_http::basic_parser<IsRequest> {
  public:
    explicit grammar(parser& owner) : owner_(owner) {
      this->header_limit(limits::http_head_bytes);
      // Those who read a body know its limit, and how to refuse it.
      this->body_limit(std::numeric_limits<std::uint64_t>::max());
    }

  private:
    using text = boost::beast::string_view;

    void on_request_impl(beast_http::verb /*known*/, text method, text target, int version,
                         error_code& /*error*/) override {
      owner_.head_.method = std::string_view{method};
      owner_.head_.target = std::string_view{target};
      begin(version);
    }
    void on_response_impl(int status, text /*reason*/, int version,
                          error_code& /*error*/) override {
      owner_.head_.status = status;
      begin(version);
    }
    void on_field_impl(beast_http::field /*known*/, text name, text value,
                       error_code& /*error*/) override {
      if (owner_.stage_ == stage::head)
        owner_.head_.add(name, value);
    }
    void on_header_impl(error_code& /*error*/) override {
      const auto length = this->content_length();
      owner_.head_.content_length = length ? std::optional{*length} : std::nullopt;
      owner_.head_.keep_alive = this->keep_alive();
    }
    void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                           error_code& /*error*/) override {}
    std::size_t on_body_impl(text piece, error_code& /*error*/) override {
      owner_.listener_.on_body(piece);
      return piece.size();
    }
    void on_chunk_header_impl(std::uint64_t /*size*/, text /*extensions*/,
                              error_code& /*error*/) override {}
    std::size_t on_chunk_body_impl(std::uint64_t /*left*/, text piece, error_code& error) override {
      return on_body_impl(piece, error);
    }
    void on_finish_impl(error_code& /*error*/) override {}

    void begin(int version) {
      owner_.head_.is_http_1_1 = version >= 11;
      owner_.head_.clear_fields();
    }

    parser& owner_;
  };

  parser& owner_;
  std::unique_ptr<grammar> message_;
};

parser::parser(reading kind, events& listener) : listener_(listener) {
  if (kind == reading::requests)
    engine_ = std::make_unique<beast_engine<true>>(*this);
  else
    engine_ = std::make_unique<beast_engine<false>>(*this);
}

parser::~parser() = default;

void parser::feed(std::string_view data) {
  feeding_ = true;
  if (kept_bytes() == 0) {
    kept_ = parse(data);
    kept_used_ = 0;
  } else {
    if (!data.empty())
      kept_.erase(0, std::exchange(kept_used_, 0)).append(data);
    kept_used_ = kept_.size() - parse(std::string_view{kept_}.substr(kept_used_)).size();
  }
  feeding_ = false;
}

/// Returns what it could not use yet.
std::string_view parser::parse(std::string_view data) {
  while (!data.empty() && stage_ < stage::complete) {
    error_code error;
    data.remove_prefix(engine_->put(data, error));
    // Beast's limit does not cover the lines between chunks.
    if (error == beast_http::error::need_more && data.size() > limits::http_head_bytes)
      error = beast_http::error::header_limit;
    if (error == beast_http::error::need_more)
      break;
    if (error && stage_ != stage::stopped) {
      stop();
      listener_.on_malformed(error.message(), error == beast_http::error::header_limit);
    }
    if (stage_ == stage::head && engine_->has_head()) {
      stage_ = stage::body;
      listener_.on_head(head_);
    }
    if (stage_ == stage::body && engine_->is_done()) {
      stage_ = stage::complete;
      listener_.on_complete();
    }
  }
  return stage_ == stage::stopped ? std::string_view{} : data;
}

void parser::feed_end() {
  if (stage_ != stage::body)
    return;
  engine_->put_end();
  if (engine_->is_done()) {
    stage_ = stage::complete;
    listener_.on_complete();
  }
}

void parser::next_message() {
  if (stage_ != stage::complete)
    return;
  engine_->restart();
  stage_ = stage::head;
  if (!feeding_ && kept_bytes() > 0)
    feed({});
}

void parser::stop() {
  stage_ = stage::stopped;
}

std::string_view reason_for(int status) {
  return beast_http::obsolete_reason(static_cast<beast_http::status>(status));
}

} // namespace fleetgate::http
