#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace fleetgate::cluster {

/// A record that each commit writes, by which a node knows that etcd has lost what it once had. A
/// count of commits would not do, as other commits may have taken the lost ones' numbers. But no
/// writer commits on top of a history that lacks its own last commit.
struct lineage {
  static constexpr std::string_view key = "lineage";

  /// The cluster's first writer.
  std::string origin;
  /// The number of the last commit of each recent writer, which is one run of one node.
  std::map<std::string, std::uint64_t> writers;

  static lineage decode(std::string_view record);
  [[nodiscard]] std::string encode() const;

  [[nodiscard]] lineage followed_by(const std::string& writer) const;

  /// It is taken to, if all the writers that it remembers have come since.
  [[nodiscard]] bool continues(const lineage& earlier) const;
};

} // namespace fleetgate::cluster
