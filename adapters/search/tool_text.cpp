#include "adapters/search/tool_text.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <algorithm>
#include <limits>

namespace fleetgate::search {
namespace {

class text_counter {
public:
  explicit text_counter(lexicon& words) : words_(words) {}

  void add(field where, std::string_view text) {
    auto& left = room_.at(where);
    const auto read = shortened(text, left);
    left -= std::min(left, read.size());
    words_.for_each_stem(read, [&](std::string_view stem, stem_kind kind) {
      seen_.emplace_back(term_of(stem), where);
      lengths_.at(where) += kind == stem_kind::word ? 1 : 0;
    });
  }

  void add_parameters(std::string_view schema, int levels) {
    for (const auto& [name, parameter] : raw::members(raw::find(schema, "properties"))) {
      const auto parts = raw::members(parameter);
      add(parameter_name, raw::text(name));
      add(parameter_description, raw::text(raw::find(parts, "description")));
      for (const auto choice : raw::elements(raw::find(parts, "enum")))
        add(parameter_description, raw::text(choice));
      if (levels > 1)
        for (const auto inner : {parameter, raw::find(parts, "items")})
          add_parameters(inner, levels - 1);
    }
  }

  tool_text total() {
    std::ranges::sort(seen_);
    tool_text text{.lengths = lengths_};
    for (const auto& [word, where] : seen_) {
      if (text.terms.empty() || text.terms.back().word != word)
        text.terms.push_back({word});
      if (auto& count = text.terms.back().counts.at(where);
          count < std::numeric_limits<std::uint8_t>::max())
        ++count;
    }
    text.terms.shrink_to_fit();
    return text;
  }

private:
  lexicon& words_;
  std::vector<std::pair<term, field>> seen_;
  std::array<float, field_count> lengths_{};
  std::array<std::size_t, field_count> room_{
      limits::searched_text_bytes,   limits::searched_text_bytes, limits::searched_text_bytes,
      limits::searched_server_bytes, limits::searched_text_bytes, limits::searched_text_bytes};
};

} // namespace

std::vector<tool_text> read_tools(const registration& server, const listing& listed,
                                  lexicon& words) {
  constexpr int parameter_levels = 3;
  const auto& entry = server.entry;
  text_counter shared{words};
  shared.add(server_name, entry.name);
  shared.add(server_name, entry.settings.prefix.value_or(""));
  shared.add(server_description, entry.settings.description);
  if (listed.traits.instructions != entry.settings.description)
    shared.add(server_description, listed.traits.instructions);

  std::vector<tool_text> texts;
  for (const auto& tool : listed.components[family::tools]) {
    const auto members = raw::members(tool.content.view());
    auto counter = shared;
    counter.add(tool_name, tool.key);
    counter.add(tool_description, raw::text(raw::find(members, "title")));
    counter.add(tool_description, raw::text(raw::find(members, "description")));
    counter.add_parameters(raw::find(members, "inputSchema"), parameter_levels);
    texts.push_back(counter.total());
  }
  return texts;
}

} // namespace fleetgate::search
