#include "adapters/search/query.hpp"

#include "messages/limits.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>

namespace fleetgate::search {
namespace {

/// A URL or a path is an argument, and says nothing of the tool but its site or its file type.
std::string kind_of_value(const std::string& piece) {
  if (const auto scheme = piece.find("://"); scheme != std::string::npos) {
    const auto host = piece.substr(scheme + 3, piece.find('/', scheme + 3) - scheme - 3);
    return "url " + boost::erase_first_copy(host.substr(0, host.rfind('.')), "www.");
  }
  auto path = boost::trim_copy_if(piece, boost::is_any_of(R"("'`()<>,.;:?!)"));
  std::ranges::replace(path, '\\', '/');
  const auto root = path.substr(0, path.find('/'));
  if (root == path || (!root.empty() && root != "~" && !root.ends_with(':')))
    return piece;
  const auto name = path.substr(path.rfind('/'));
  const auto dot = name.rfind('.');
  return dot == std::string::npos ? "file" : "file " + name.substr(dot);
}

std::string without_values(std::string_view query) {
  std::vector<std::string> pieces;
  boost::split(pieces, query, boost::is_any_of(" \t\r\n"));
  std::ranges::transform(pieces, pieces.begin(), kind_of_value);
  return boost::join(pieces, " ");
}

bool may_be_misspelt(std::string_view stem) {
  constexpr std::size_t shortest = 5;
  constexpr std::size_t longest = 20;
  return stem.size() >= shortest && stem.size() <= longest &&
         std::ranges::all_of(stem, boost::is_from_range('a', 'z'));
}

/// The most used term that one slip after the first letter would make of this stem.
term mended(const std::string& stem, const tool_index& index) {
  auto best = term_of(stem);
  std::size_t most = 0;
  const auto consider = [&](const std::string& spelling) {
    const auto word = term_of(spelling);
    if (const auto count = index.tools_with(word); count > most)
      std::tie(best, most) = std::pair{word, count};
  };
  for (std::size_t at = 1; at <= stem.size(); ++at) {
    consider(std::string{stem}.erase(at, 1));
    if (auto swapped = stem; at + 1 < stem.size()) {
      std::swap(swapped[at], swapped[at + 1]);
      consider(swapped);
    }
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      consider(std::string{stem}.insert(at, 1, letter));
      consider(std::string{stem}.replace(at, 1, 1, letter));
    }
  }
  return best;
}

} // namespace

std::vector<query_word> read_query(std::string_view text, const tool_index& index, lexicon& words) {
  std::vector<term> said;
  std::size_t mendings = 0;
  words.for_each_stem(without_values(text), [&](std::string_view stem, stem_kind kind) {
    auto word = term_of(stem);
    if (kind == stem_kind::word && index.tools_with(word) == 0 && words.synonyms_of(word).empty() &&
        may_be_misspelt(stem) && ++mendings <= limits::mended_words)
      word = mended(std::string{stem}, index);
    if (kind != stem_kind::character && std::ranges::count(said, word) == 0)
      said.push_back(word);
  });
  std::vector<query_word> query;
  for (const auto word : said) {
    auto& synonyms = query.emplace_back(query_word{word}).synonyms;
    std::ranges::copy_if(words.synonyms_of(word), std::back_inserter(synonyms),
                         [&](term other) { return std::ranges::count(said, other) == 0; });
  }
  return query;
}

} // namespace fleetgate::search
