#include "adapters/system/connections.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/xattr.h>

namespace fleetgate {
namespace {

namespace fs = std::filesystem;

/// A process can end at any moment, and then has nothing more to list.
void for_each_entry(const std::string& folder, std::invocable<const fs::path&> auto&& visit) {
  std::error_code gone;
  for (fs::directory_iterator entry{folder, gone}; entry != fs::directory_iterator{};
       entry.increment(gone))
    visit(entry->path());
}

/// 0 if the server has ended, as its id may be a stranger's by now.
int keeper_of(int server) {
  std::string status;
  std::getline(std::ifstream{fmt::format("/proc/{}/stat", server)}, status, '\0');
  // "ID (NAME) STATE PARENT ...", and the name may hold anything.
  std::string state;
  int parent = 0;
  std::istringstream{status.substr(status.rfind(')') + 1)} >> state >> parent;
  std::string name;
  std::ifstream{fmt::format("/proc/{}/comm", parent)} >> name;
  return name == "mcp-keeper" ? parent : 0;
}

void add_children(int process, std::vector<int>& tree) {
  for_each_entry(fmt::format("/proc/{}/task", process), [&](const fs::path& thread) {
    std::ifstream children{thread / "children"};
    for (int child = 0; children >> child;)
      tree.push_back(child);
  });
}

/// The link is read first, as following it to a file could hang on a dead mount.
std::optional<socket_inode> tcp_socket_at(const fs::path& descriptor) {
  constexpr std::string_view mark = "socket:[";
  std::error_code closed;
  const std::string target = fs::read_symlink(descriptor, closed);
  std::array<char, 32> protocol{};
  if (!target.starts_with(mark) ||
      getxattr(descriptor.c_str(), "system.sockprotoname", protocol.data(), protocol.size() - 1) <
          0 ||
      !std::string_view{protocol.data()}.starts_with("TCP"))
    return std::nullopt;
  return to_number<socket_inode>(target.substr(mark.size(), target.size() - mark.size() - 1));
}

template <class Number>
Number from_hex(std::string_view text) {
  Number number{};
  std::from_chars(text.begin(), text.end(), number, 16);
  return number;
}

std::uint16_t port_in(std::string_view endpoint) {
  return from_hex<std::uint16_t>(endpoint.substr(endpoint.find(':') + 1));
}

/// The kernel prints an address as words of 32 bits, each in this machine's byte order.
std::string address_in(std::string_view endpoint) {
  constexpr std::size_t digits = 8;
  constexpr std::string_view mapped = "::ffff:";
  const auto hex = endpoint.substr(0, endpoint.find(':'));
  std::array<std::uint32_t, 4> words{};
  for (std::size_t word = 0; word < std::min(hex.size() / digits, words.size()); ++word)
    words[word] = from_hex<std::uint32_t>(hex.substr(word * digits, digits));
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  inet_ntop(hex.size() == digits ? AF_INET : AF_INET6, words.data(), buffer.data(), buffer.size());
  const std::string text{buffer.data()};
  return text.starts_with(mapped) ? text.substr(mapped.size()) : text;
}

struct socket_row {
  std::string local;
  std::string remote;
  int state = 0;
  socket_inode inode = 0;
};

std::vector<socket_row> socket_rows() {
  std::vector<socket_row> rows;
  for (const auto* const table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines{table};
    for (std::string line, skipped, state; std::getline(lines, line);) {
      socket_row row;
      std::istringstream fields{line};
      fields >> skipped >> row.local >> row.remote >> state;
      for (int field = 0; field < 5; ++field)
        fields >> skipped;
      row.state = from_hex<int>(state);
      if (fields >> row.inode && row.inode != 0)
        rows.push_back(std::move(row));
    }
  }
  return rows;
}

} // namespace

std::set<socket_inode> sockets_beside(int server) {
  std::vector<int> tree;
  if (const auto keeper = keeper_of(server); keeper != 0)
    add_children(keeper, tree);
  std::set<socket_inode> sockets;
  for (std::size_t next = 0; next < tree.size(); ++next) {
    add_children(tree[next], tree);
    for_each_entry(fmt::format("/proc/{}/fd", tree[next]), [&](const fs::path& descriptor) {
      if (const auto socket = tcp_socket_at(descriptor))
        sockets.insert(*socket);
    });
  }
  return sockets;
}

std::unordered_map<socket_inode, tcp_connection> outgoing_connections() {
  const auto rows = socket_rows();
  std::unordered_map<std::uint16_t, socket_inode> listeners;
  for (const auto& row : rows)
    if (row.state == TCP_LISTEN)
      listeners.emplace(port_in(row.local), row.inode);
  std::unordered_map<socket_inode, tcp_connection> connections;
  for (const auto& row : rows) {
    if ((row.state != TCP_ESTABLISHED && row.state != TCP_SYN_SENT) ||
        listeners.contains(port_in(row.local)))
      continue;
    tcp_connection made{address_in(row.remote), port_in(row.remote), 0,
                        row.state == TCP_ESTABLISHED};
    if (const auto listener = listeners.find(made.port);
        listener != listeners.end() && (made.address.starts_with("127.") || made.address == "::1"))
      made.listener = listener->second;
    connections.emplace(row.inode, std::move(made));
  }
  return connections;
}

std::chrono::nanoseconds thread_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

} // namespace fleetgate
