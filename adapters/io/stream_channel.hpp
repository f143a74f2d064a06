#pragma once

#include "adapters/io/backlog.hpp"
#include "adapters/io/channel.hpp"
#include "messages/limits.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/socket_base.hpp>
#include <boost/asio/write.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/container/vector.hpp>

#include <memory>
#include <span>
#include <utility>

namespace fleetgate {

/// A channel over an Asio stream. Only adapters/io includes this.
template <class Stream>
class stream_channel final : public channel,
                             private backlog_account,
                             public std::enable_shared_from_this<stream_channel<Stream>> {
public:
  explicit stream_channel(Stream stream) : backlog_account(!is_pipe), stream_(std::move(stream)) {
    boost::system::error_code ignored;
    stream_.lowest_layer().non_blocking(true, ignored);
  }

  void read(bytes_handler on_bytes, end_handler on_end) override {
    handlers_ = std::make_shared<const handlers>(handlers{std::move(on_bytes), std::move(on_end)});
    resume();
  }

  void pause() override { paused_ = true; }

  void resume() override {
    paused_ = false;
    if (!reading_ && handlers_)
      read_next();
  }

  splice& output() override { return queued_; }

  void flush() override {
    if (!stream_.lowest_layer().is_open())
      return queued_.clear();
    if (writing_.empty() && !queued_.empty())
      write_queued();
    count_backlog(queued_.size() + writing_.size());
    if (!writing_.empty())
      enforce_backlog_limits();
    if (finishing_ && writing_.empty())
      send_end();
  }

  [[nodiscard]] std::size_t backlog() const override {
    return queued_.size() + writing_.size() - written_;
  }

  void finish() override {
    finishing_ = true;
    flush();
  }

  void close() override {
    close_stream();
    handlers_.reset();
  }

private:
  struct handlers {
    bytes_handler on_bytes;
    end_handler on_end;
  };
  using read_buffer = boost::container::vector<char>;
  using buffer_list = boost::container::small_vector<boost::asio::const_buffer, 4>;

  /// TLS keeps state between writes, so it cannot be tried without waiting.
  static constexpr bool is_layered = requires(Stream& stream) { stream.next_layer(); };

  static constexpr bool is_pipe = !is_layered && !requires { Stream::shutdown_send; };

  // An idle connection holds a small buffer, and a busy one makes few system calls.
  static constexpr std::size_t least_read_bytes = 2 * limits::kibibyte;
  static constexpr std::size_t most_read_bytes = 256 * limits::kibibyte;
  /// With a fast reader, one write of more would hold the loop for as long as the payload lasts.
  static constexpr std::size_t most_written_bytes = 512 * limits::kibibyte;

  void read_next() {
    if (wanted_bytes_ != buffer_.size())
      buffer_ = read_buffer(wanted_bytes_, boost::container::default_init);
    reading_ = true;
    stream_.async_read_some(
        boost::asio::buffer(buffer_.data(), buffer_.size()),
        [self = this->shared_from_this()](boost::system::error_code error, std::size_t count) {
          self->on_read(error, count);
        });
  }

  void on_read(boost::system::error_code error, std::size_t count) {
    if (error)
      return end(error == boost::asio::error::eof ? "" : error.message());
    if (const auto current = handlers_)
      current->on_bytes({buffer_.data(), count});
    if (count == buffer_.size())
      wanted_bytes_ = std::min(4 * buffer_.size(), most_read_bytes);
    else if (count < buffer_.size() / 16)
      wanted_bytes_ = std::max(buffer_.size() / 4, least_read_bytes);
    reading_ = false;
    if (handlers_ && !paused_)
      read_next();
  }

  void write_queued() {
    const auto written = write_without_waiting();
    if (written == queued_.size())
      return queued_.clear();
    std::swap(queued_, writing_);

    written_ = written;
    // Asio's own completion condition would write only 64 KiB at a time.
    const auto note_progress = [this, written](boost::system::error_code error, std::size_t done) {
      written_ = written + done;
      if (done > 0)
        note_reading();
      return error ? 0 : most_written_bytes;
    };
    boost::asio::async_write(
        stream_, buffers_of(writing_, written), note_progress,
        [self = this->shared_from_this()](boost::system::error_code error, std::size_t) {
          self->writing_.clear();
          self->written_ = 0;
          if (error)
            self->end(error.message());
          else
            self->flush();
        });
  }

  /// Most writes fit the kernel's buffer, and so need no handler. An error shows again in the next.
  std::size_t write_without_waiting() {
    if constexpr (is_layered) {
      return 0;
    } else {
      if (queued_.size() > most_written_bytes)
        return 0;
      boost::system::error_code ignored;
      return stream_.write_some(buffers_of(queued_, 0), ignored);
    }
  }

  static buffer_list buffers_of(const splice& text, std::size_t skipped) {
    buffer_list buffers;
    text.for_each_piece([&](std::string_view piece) {
      const auto done = std::min(skipped, piece.size());
      skipped -= done;
      if (done < piece.size())
        buffers.emplace_back(piece.data() + done, piece.size() - done);
    });
    return buffers;
  }

  void send_end() {
    if constexpr (is_pipe) {
      close_stream();
    } else if constexpr (is_layered) {
      // HTTP frames its own messages, so the end needs no TLS notice; but a close could lose them.
      boost::system::error_code ignored;
      stream_.next_layer().shutdown(boost::asio::socket_base::shutdown_send, ignored);
    } else {
      boost::system::error_code ignored;
      stream_.shutdown(Stream::shutdown_send, ignored);
    }
  }

  void cut_off() override {
    boost::asio::post(stream_.get_executor(),
                      [self = this->shared_from_this()] { self->end("it left too much unread"); });
    close_stream();
  }

  void end(const std::string& error) {
    close_stream();
    if (const auto last = std::exchange(handlers_, nullptr))
      last->on_end(error);
  }

  void close_stream() {
    boost::system::error_code ignored;
    stream_.lowest_layer().close(ignored);
    queued_.clear();
    count_backlog(0);
  }

  Stream stream_;
  /// Shared, so that a handler may close the channel or replace itself.
  std::shared_ptr<const handlers> handlers_;
  read_buffer buffer_;
  std::size_t wanted_bytes_ = least_read_bytes;
  splice queued_;
  splice writing_;
  std::size_t written_ = 0;
  bool reading_ = false;
  bool paused_ = false;
  bool finishing_ = false;
};

template <class Stream>
channel_ptr make_channel(Stream stream) {
  return std::make_shared<stream_channel<Stream>>(std::move(stream));
}

} // namespace fleetgate
