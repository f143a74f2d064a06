#pragma once

#include "adapters/search/tool_text.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace fleetgate::search {

/// One thing that a query says.
struct query_word {
  term word = 0;
  /// A tool that has one of these in its place gets a part of the score.
  std::vector<term> synonyms;
};

/// Ranks some tools by BM25F. All its statistics are of these tools alone, so that a ranking tells
/// nothing of any that the caller may not see.
class tool_index {
public:
  explicit tool_index(std::span<const tool_text* const> tools);

  [[nodiscard]] std::size_t tools_with(term word) const { return postings_of(word).size(); }

  /// The positions of the tools that match, the best first.
  [[nodiscard]] std::vector<std::size_t> rank(std::span<const query_word> query,
                                              std::size_t limit) const;

private:
  struct posting {
    std::uint32_t tool : 31 = 0;
    std::uint32_t is_in_name : 1 = 0;
    /// From 0 to 1.
    float strength = 0;
  };

  struct extent {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  [[nodiscard]] std::span<const posting> postings_of(term word) const;
  [[nodiscard]] float rarity_of(const query_word& asked) const;
  [[nodiscard]] float rarity_of(term word) const;

  /// In words, for each tool.
  std::vector<float> name_lengths_;
  boost::unordered_flat_map<term, extent> extents_;
  std::vector<posting> postings_;
};

} // namespace fleetgate::search
