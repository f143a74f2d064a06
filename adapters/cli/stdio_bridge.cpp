#include "adapters/cli/stdio_bridge.hpp"

#include "adapters/cli/stdio_memory.hpp"
#include "adapters/io/line_splitter.hpp"
#include "messages/limits.hpp"
#include "messages/wire/compose.hpp"

#include <algorithm>
#include <array>

#include <poll.h>
#include <unistd.h>

namespace fleetgate {
namespace {

/// Writes block, which cannot deadlock: the node always reads, and so does a sound client.
class stdio_bridge {
public:
  stdio_bridge(const node_client& node, node_client::session_options options, descriptor socket)
    : node_(node), options_(std::move(options)), socket_(std::move(socket)) {}

  void run() {
    constexpr int reattach_pause_ms = 250;
    while (client_reads_ && (client_writes_ || memory_.has_open_requests())) {
      std::array<pollfd, 3> sources{{{socket_.number(), POLLIN, 0},
                                     {client_writes_ ? STDIN_FILENO : -1, POLLIN, 0},
                                     {STDOUT_FILENO, 0, 0}}};
      poll(sources.data(), sources.size(), socket_ ? -1 : reattach_pause_ms);
      if (sources[0].revents != 0)
        read_node();
      else if (!socket_)
        static_cast<void>(resume_on(node_.attach(options_)));
      if (sources[1].revents != 0)
        read_client();
      client_reads_ = sources[2].revents == 0 && write_all(STDOUT_FILENO, to_client_);
      std::string{}.swap(to_client_);
    }
  }

private:
  void read_client() {
    // Copied, since starting a node reads too.
    const std::string data{read_some(STDIN_FILENO)};
    client_writes_ = !data.empty();
    client_lines_.feed(client_writes_ ? data : "\n", [this](std::optional<std::string> line) {
      if (line)
        forward(*line);
      else
        to_client_ += compose::too_large().str() + "\n";
    });
    // If this fails, the socket's end shows at the next poll.
    write_all(socket_.number(), std::exchange(to_node_, {}));
  }

  void forward(const std::string& line) {
    std::vector<rpc_message_ptr> messages;
    splice refusal;
    for_each_message(line, [&](const parsed_message& message) {
      if (message)
        messages.push_back(*message);
      else
        refusal = compose::refusal(message.error());
    });
    if (messages.empty()) {
      to_client_ += refusal.str() + "\n";
      return;
    }
    // Only a request starts a node, which leaves a service manager the time to restart its own.
    const auto problem = !socket_ && std::ranges::any_of(messages, &rpc_message::is_request)
                             ? revive()
                             : std::nullopt;
    for (const auto& message : messages) {
      if (problem && message->is_request())
        to_client_ += failure_line(*message, *problem);
      else
        memory_.on_from_client(message);
    }
    if (socket_)
      to_node_.append(line).append("\n");
  }

  void read_node() {
    const auto data = read_some(socket_.number());
    if (data.empty()) {
      socket_ = {};
      node_lines_ = line_splitter{longest_line_bytes};
      to_client_ += memory_.on_node_lost();
    }
    node_lines_.feed(data, [this](std::optional<std::string> line) {
      const auto text = std::move(line).value_or("");
      bool is_news = false;
      for_each_message(text, [&](const parsed_message& message) {
        is_news = (message && memory_.on_from_node(**message)) || is_news;
      });
      if (is_news)
        to_client_.append(text).append("\n");
    });
  }

  std::optional<failure> revive() {
    std::error_code unreadable;
    if (std::filesystem::exists(node_.files().stop_marker(), unreadable))
      return failure{
          failure_code::node_unavailable,
          "The Fleetgate node was stopped; run \"fleetgate serve\", or restart this client", true};
    return resume_on(node_.start_and_attach(options_));
  }

  std::optional<failure> resume_on(outcome<descriptor> socket) {
    if (!socket)
      return socket.error();
    socket_ = std::move(*socket);
    const auto replay = memory_.on_node_found();
    write_all(socket_.number(), replay.to_node);
    to_client_ += replay.to_client;
    return std::nullopt;
  }

  /// A result, and the envelope that the node has put around it.
  static constexpr std::size_t longest_line_bytes = limits::result_bytes + limits::request_bytes;

  const node_client& node_;
  node_client::session_options options_;
  descriptor socket_;
  stdio_memory memory_;
  line_splitter client_lines_{limits::result_bytes};
  line_splitter node_lines_{longest_line_bytes};
  std::string to_node_;
  std::string to_client_;
  bool client_writes_ = true;
  bool client_reads_ = true;
};

} // namespace

std::optional<failure> run_stdio_bridge(const node_client& node,
                                        const node_client::session_options& options) {
  auto socket = node.start_and_attach(options);
  if (!socket)
    return socket.error();
  stdio_bridge{node, options, std::move(*socket)}.run();
  return std::nullopt;
}

} // namespace fleetgate
