#include "adapters/search/lexicon.hpp"

#include "adapters/search/word_lists.hpp"
#include "adapters/search/words.hpp"

#include <algorithm>
#include <new>
#include <ranges>

#include <libstemmer.h>

namespace fleetgate::search {
namespace {

std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words;
  for_each_word(text, [&](std::string_view word, word_kind) { words.emplace_back(word); });
  return words;
}

std::vector<std::vector<std::string>> entries_in(std::string_view list) {
  std::vector<std::vector<std::string>> entries;
  for (const auto entry : std::views::split(list, ','))
    if (auto words = words_in({entry.begin(), entry.end()}); !words.empty())
      entries.push_back(std::move(words));
  return entries;
}

auto stemmer_for(const char* language) {
  return std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)>{sb_stemmer_new(language, nullptr),
                                                            sb_stemmer_delete};
}

} // namespace

term term_of(std::string_view stem) {
  return std::hash<std::string_view>{}(stem);
}

lexicon::lexicon()
  : languages_{{{U'a', U'z', stemmer_for("english")},
                {0x370, 0x3FF, stemmer_for("greek")},
                {0x400, 0x4FF, stemmer_for("russian")},
                {0x600, 0x6FF, stemmer_for("arabic")},
                {0x900, 0x97F, stemmer_for("hindi")}}},
    stop_words_(words_in(word_lists::stop_words)) {
  std::ranges::sort(stop_words_);
  for (const auto& group : entries_in(word_lists::synonyms))
    for (const auto& word : group)
      for (auto& others = synonyms_[term_of(stem(word))]; const auto& other : group)
        if (other != word)
          others.push_back(term_of(stem(other)));
  for (const auto& entry : entries_in(word_lists::glossary))
    for (auto& stems = glossary_[term_of(entry.front())];
         const auto& word : std::span{entry}.subspan(1))
      stems.emplace_back(stem(word));
}

void lexicon::for_each_stem(std::string_view text, const visitor& visit) {
  for_each_word(text, [&](std::string_view word, word_kind kind) {
    if (kind == word_kind::unspaced)
      read_unspaced(word, visit);
    else if (!std::ranges::binary_search(stop_words_, word))
      visit(stem(word), kind == word_kind::plain ? stem_kind::word : stem_kind::extra);
  });
}

std::span<const term> lexicon::synonyms_of(term word) const {
  const auto found = synonyms_.find(word);
  return found == synonyms_.end() ? std::span<const term>{} : found->second;
}

/// The script chooses the language.
std::string_view lexicon::stem(std::string_view word) {
  const auto code = first_code_point(word);
  const auto* const spoken = std::ranges::find_if(
      languages_, [&](const language& one) { return code >= one.first && code <= one.last; });
  if (spoken == languages_.end())
    return word;
  auto* const rules = spoken->rules.get();
  const auto* const stemmed = sb_stemmer_stem(
      rules, reinterpret_cast<const sb_symbol*>(word.data()), static_cast<int>(word.size()));
  if (stemmed == nullptr)
    throw std::bad_alloc{};
  return {reinterpret_cast<const char*>(stemmed),
          static_cast<std::size_t>(sb_stemmer_length(rules))};
}

/// Each pair of neighbours stands in for the words, which only a dictionary could tell apart.
void lexicon::read_unspaced(std::string_view run, const visitor& visit) const {
  constexpr std::size_t longest_glossed = 4;
  if (run.size() == first_character_size(run))
    return visit(run, stem_kind::extra);
  for (; !run.empty(); run.remove_prefix(first_character_size(run))) {
    auto size = first_character_size(run);
    visit(run.substr(0, size), stem_kind::character);
    std::span<const std::string> english;
    for (std::size_t count = 2; count <= longest_glossed && size < run.size(); ++count) {
      size += first_character_size(run.substr(size));
      if (count == 2)
        visit(run.substr(0, size), stem_kind::extra);
      if (const auto found = glossary_.find(term_of(run.substr(0, size))); found != glossary_.end())
        english = found->second;
    }
    for (const auto& word : english)
      visit(word, stem_kind::word);
  }
}

} // namespace fleetgate::search
