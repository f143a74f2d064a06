#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sb_stemmer;

namespace fleetgate::search {

/// The hash of a stem, so that there is no vocabulary to keep.
using term = std::uint64_t;

term term_of(std::string_view stem);

enum class stem_kind : std::uint8_t {
  word,
  /// Another way to read what is there: a whole name, or two characters of an unspaced script.
  extra,
  /// One character of a longer run, which only a query of one character asks for.
  character,
};

/// Turns text into the stems by which tools and queries meet. It is for one thread.
class lexicon {
public:
  using visitor = std::function<void(std::string_view stem, stem_kind)>;

  lexicon();

  void for_each_stem(std::string_view text, const visitor& visit);

  [[nodiscard]] std::span<const term> synonyms_of(term word) const;

private:
  using stemmer = std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)>;

  struct language {
    char32_t first;
    char32_t last;
    stemmer rules;
  };

  /// Valid until the next call.
  std::string_view stem(std::string_view word);
  void read_unspaced(std::string_view run, const visitor& visit) const;

  std::array<language, 5> languages_;
  std::vector<std::string> stop_words_;
  boost::unordered_flat_map<term, std::vector<term>> synonyms_;
  boost::unordered_flat_map<term, std::vector<std::string>> glossary_;
};

} // namespace fleetgate::search
