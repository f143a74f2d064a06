#include "adapters/cli/graph_drawing.hpp"

#include "adapters/cli/terminal.hpp"
#include "messages/graph.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace fleetgate::drawing {
namespace {

namespace json = boost::json;
using terminal::text_at;

double confidence_of(const json::value& edge) {
  return edge.at("confidence").to_number<double>();
}

bool is_weak(const json::value& edge) {
  return confidence_of(edge) < limits::trusted_confidence;
}

/// An answer with its nodes numbered.
struct figure {
  struct arrow {
    std::size_t from;
    std::size_t to;
    const json::value* edge;
  };

  explicit figure(const json::value& answer) : nodes(answer.at("nodes").as_array()) {
    std::unordered_map<std::string_view, std::size_t> numbers;
    for (const auto& node : nodes)
      numbers.emplace(node.at("id").as_string(), numbers.size());
    for (const auto& edge : answer.at("edges").as_array()) {
      const auto from = numbers.find(edge.at("from").as_string());
      const auto to = numbers.find(edge.at("to").as_string());
      // The graph may have changed between two pages.
      if (from != numbers.end() && to != numbers.end())
        arrows.push_back({from->second, to->second, &edge});
    }
  }

  const json::array& nodes;
  std::vector<arrow> arrows;
};

std::vector<std::string> caption_of(const json::value& node) {
  const auto impact = text_at(node, "/impact");
  return {text_at(node, "/label"), fmt::format("{}, {}", text_at(node, "/type"),
                                               impact.empty() ? text_at(node, "/health") : impact)};
}

class tree_writer {
public:
  explicit tree_writer(const json::value& answer)
    : shown_(answer), below_(shown_.nodes.size()), is_written_(shown_.nodes.size()) {}

  lines write() {
    // Several agents stand side by side, or the first would seem to own the gateway.
    const auto is_agent = [](const json::value& node) { return node.at("type") == "agent"; };
    const bool has_agents = std::ranges::count_if(shown_.nodes, is_agent) > 1;
    std::vector<bool> is_top(below_.size(), true);
    for (const auto& arrow : shown_.arrows) {
      if (!has_agents || !is_agent(shown_.nodes[arrow.from])) {
        below_[arrow.from].push_back(arrow);
        is_top[arrow.to] = false;
      }
    }
    // What is left after the tops lies on cycles.
    for (const bool tops_alone : {true, false})
      for (std::size_t node = 0; node < below_.size(); ++node)
        if (!is_written_[node] && (is_top[node] || !tops_alone))
          write_from(node);
    return std::move(lines_);
  }

private:
  struct twig {
    std::size_t node;
    const json::value* edge = nullptr;
    std::string indent;
    bool is_last = true;
  };

  void write_from(std::size_t top) {
    constexpr std::size_t widest_indent = 120;
    for (std::vector<twig> open{{top}}; !open.empty();) {
      auto [node, edge, indent, is_last] = std::move(open.back());
      open.pop_back();
      const auto* const branch = is_last ? "`- " : "|- ";
      lines_.push_back(indent + (edge != nullptr ? branch : "") + line_for(node, edge));
      if (is_written_[node])
        continue;
      is_written_[node] = true;
      if (edge != nullptr && indent.size() < widest_indent)
        indent += is_last ? "   " : "|  ";
      for (const auto& arrow : std::views::reverse(below_[node]))
        open.push_back({arrow.to, arrow.edge, indent, &arrow == &below_[node].back()});
    }
  }

  [[nodiscard]] std::string line_for(std::size_t number, const json::value* edge) const {
    const auto& node = shown_.nodes[number];
    const auto id = text_at(node, "/id");
    const auto label = text_at(node, "/label");
    const auto health = text_at(node, "/health");
    std::vector<std::string> remarks;
    if (edge != nullptr && confidence_of(*edge) < 1)
      remarks.push_back(fmt::format("{}, confidence {:.2g}", text_at(*edge, "/evidence/0"),
                                    confidence_of(*edge)));
    if (edge != nullptr && edge->at("optional").as_bool())
      remarks.emplace_back("optional");
    if (is_written_[number] && !below_[number].empty())
      remarks.emplace_back("see above");
    else if (health == "down" || health == "degraded" || node.at("last_seen").is_null())
      remarks.push_back(text_at(node, "/evidence/0"));
    const bool label_adds =
        !boost::istarts_with(name_in(id), boost::replace_all_copy(label, " ", "-"));
    return fmt::format("{}{}  {}{}", id, label_adds ? fmt::format(" \"{}\"", label) : "", health,
                       remarks.empty() ? "" : fmt::format("  ({})", fmt::join(remarks, "; ")));
  }

  figure shown_;
  std::vector<std::vector<figure::arrow>> below_;
  std::vector<bool> is_written_;
  lines lines_;
};

/// Graphviz reads entities even inside quotes.
std::string for_dot(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  return text;
}

/// Mermaid reads HTML and Markdown there, so all other ASCII goes by its number.
std::string for_mermaid(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_plain = (is_name_character(letter) && letter != '_') || letter == ' ' ||
                          letter == '.' || letter == ',' ||
                          static_cast<unsigned char>(letter) > 0x7FU;
    safe += is_plain ? std::string{letter} : fmt::format("#{};", int{letter});
  }
  return safe;
}

} // namespace

lines tree(const json::value& answer) {
  return tree_writer{answer}.write();
}

lines dot(const json::value& answer) {
  const figure shown{answer};
  lines out{"digraph fleet {", "  rankdir=LR;", "  node [shape=box, style=rounded];"};
  for (const auto& node : shown.nodes) {
    const auto caption = caption_of(node);
    out.push_back(fmt::format(R"(  "{}" [label="{}\n{}"];)", for_dot(text_at(node, "/id")),
                              for_dot(caption[0]), caption[1]));
  }
  for (const auto& [from, to, edge] : shown.arrows)
    out.push_back(fmt::format(R"(  "{}" -> "{}"{};)", for_dot(text_at(*edge, "/from")),
                              for_dot(text_at(*edge, "/to")),
                              is_weak(*edge) ? " [style=dashed]" : ""));
  out.emplace_back("}");
  return out;
}

lines mermaid(const json::value& answer) {
  const figure shown{answer};
  lines out{"flowchart LR"};
  for (std::size_t number = 0; number < shown.nodes.size(); ++number) {
    const auto caption = caption_of(shown.nodes[number]);
    out.push_back(fmt::format(R"(  n{}["{} - {}"])", number, for_mermaid(caption[0]), caption[1]));
  }
  for (const auto& [from, to, edge] : shown.arrows)
    out.push_back(fmt::format("  n{} {} n{}", from, is_weak(*edge) ? "-.->" : "-->", to));
  return out;
}

} // namespace fleetgate::drawing
