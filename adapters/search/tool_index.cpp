#include "adapters/search/tool_index.hpp"

#include <algorithm>
#include <cmath>

namespace fleetgate::search {
namespace {

using by_field = std::array<float, field_count>;

constexpr by_field field_weights{2, 2, 1, 0.5, 0.5, 0.3F};
/// BM25's k1: how soon a repeated word stops counting.
constexpr float saturation = 1.2F;
/// BM25's b. It is low, since a long description mostly means a well-made tool.
constexpr float length_penalty = 0.3F;
constexpr float synonym_share = 0.5;
/// What a tool gains if the query has all the words of its name, and so asks for just that action.
constexpr float whole_name_bonus = 0.4F;
/// The same if the tool has all the words of the query, which one strong word must not outweigh.
constexpr float whole_query_bonus = 0.5;

/// What one tool has got from the words of a query.
struct tally {
  float score = 0;
  float words = 0;
  float named_words = 0;
  /// Of a word and its synonyms only the best counts, and only one as a word of the name.
  const query_word* present = nullptr;
  float present_score = 0;
  bool is_present_named = false;

  void add(const query_word& word, float points, bool is_in_name) {
    if (present != &word)
      *this = {score, words + 1, named_words, &word};
    score += std::max(points - present_score, 0.0F);
    present_score = std::max(points, present_score);
    if (is_in_name && !std::exchange(is_present_named, true))
      ++named_words;
  }

  [[nodiscard]] float total(float name_length, float query_length) const {
    return score * (1 + (whole_name_bonus * std::min(named_words / name_length, 1.0F))) *
           (1 + (whole_query_bonus * words / query_length));
  }
};

by_field mean_lengths(std::span<const tool_text* const> tools) {
  by_field means{};
  for (const auto* const tool : tools)
    for (std::size_t where = 0; where < field_count; ++where)
      means[where] += tool->lengths[where] / static_cast<float>(tools.size());
  return means;
}

by_field weights_for(const tool_text& tool, const by_field& means) {
  auto weights = field_weights;
  for (std::size_t where = 0; where < field_count; ++where)
    if (means[where] > 0)
      weights[where] /= 1 - length_penalty + (length_penalty * tool.lengths[where] / means[where]);
  return weights;
}

std::vector<std::size_t> best_of(const std::vector<float>& scores, std::size_t limit) {
  std::vector<std::size_t> best;
  const auto score_of = [&](std::size_t tool) { return scores[tool]; };
  float least = 0;
  for (std::size_t tool = 0; tool < scores.size(); ++tool) {
    if (scores[tool] <= least)
      continue;
    best.insert(std::ranges::upper_bound(best, scores[tool], std::greater{}, score_of), tool);
    if (best.size() > limit) {
      least = scores[best.back()];
      best.pop_back();
    }
  }
  return best;
}

} // namespace

tool_index::tool_index(std::span<const tool_text* const> tools) {
  for (const auto* const tool : tools)
    for (const auto& occurrence : tool->terms)
      ++extents_[occurrence.word].size;
  std::uint32_t total = 0;
  for (auto& [word, place] : extents_) {
    place.start = total;
    total += std::exchange(place.size, 0);
  }
  postings_.resize(total);
  const auto means = mean_lengths(tools);
  for (std::uint32_t position = 0; const auto* const tool : tools) {
    const auto weights = weights_for(*tool, means);
    for (const auto& [word, counts] : tool->terms) {
      float frequency = 0;
      for (std::size_t where = 0; where < field_count; ++where)
        frequency += weights[where] * static_cast<float>(counts[where]);
      auto& place = extents_[word];
      postings_[place.start + place.size++] = {position, counts[tool_name] > 0 ? 1U : 0U,
                                               frequency / (saturation + frequency)};
    }
    name_lengths_.push_back(std::max(tool->lengths[tool_name], 1.0F));
    ++position;
  }
}

std::vector<std::size_t> tool_index::rank(std::span<const query_word> query,
                                          std::size_t limit) const {
  std::vector<tally> tallies(name_lengths_.size());
  for (const auto& asked : query) {
    const auto credit = [&](term word, float weight) {
      for (const auto& found : postings_of(word))
        tallies[found.tool].add(asked, weight * found.strength, found.is_in_name != 0);
    };
    const auto rarity = rarity_of(asked);
    credit(asked.word, rarity);
    for (const auto other : asked.synonyms)
      credit(other, synonym_share * std::min(rarity, rarity_of(other)));
  }
  std::vector<float> scores(tallies.size());
  const auto query_length = std::max(static_cast<float>(query.size()), 1.0F);
  for (std::size_t tool = 0; tool < tallies.size(); ++tool)
    scores[tool] = tallies[tool].total(name_lengths_[tool], query_length);
  return best_of(scores, limit);
}

std::span<const tool_index::posting> tool_index::postings_of(term word) const {
  const auto found = extents_.find(word);
  if (found == extents_.end())
    return {};
  return std::span{postings_}.subspan(found->second.start, found->second.size);
}

/// A rare word for a common thing, such as "make" among tools that all "create", says less than
/// its own rarity.
float tool_index::rarity_of(const query_word& asked) const {
  const auto own = rarity_of(asked.word);
  auto least = own;
  for (const auto other : asked.synonyms)
    least = std::min(least, rarity_of(other));
  return (own + least) / 2;
}

float tool_index::rarity_of(term word) const {
  const auto with = static_cast<float>(tools_with(word));
  return std::log1p((static_cast<float>(name_lengths_.size()) - with + 0.5F) / (with + 0.5F));
}

} // namespace fleetgate::search
