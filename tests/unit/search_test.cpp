#include "adapters/search/query.hpp"
#include "adapters/search/words.hpp"
#include "messages/wire/raw_json.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <random>

namespace fleetgate::search {
namespace {

std::string words_of(std::string_view text) {
  std::vector<std::string> words;
  for_each_word(text, [&](std::string_view word, word_kind) { words.emplace_back(word); });
  return fmt::to_string(fmt::join(words, " "));
}

/// The tools of one server, from their names and descriptions.
class small_catalog {
public:
  small_catalog(std::initializer_list<std::pair<std::string, std::string>> tools) {
    for (const auto& [name, description] : tools)
      add(name, fmt::format(R"("description":{})", raw::quote(description)));
  }

  void add(const std::string& name, std::string_view members) {
    listed_.components[family::tools].push_back(
        {.key = name, .content = bytes{fmt::format("{{{}}}", members)}});
  }

  /// The names, the best first.
  std::string ranked(std::string_view query, std::size_t limit = 1) {
    const auto texts = read_tools({.entry = {.name = "acme"}}, listed_, words_);
    std::vector<const tool_text*> tools;
    std::ranges::transform(texts, std::back_inserter(tools),
                           [](const auto& text) { return &text; });
    const tool_index index{tools};
    std::vector<std::string> names;
    for (const auto position : index.rank(read_query(query, index, words_), limit))
      names.push_back(listed_.components[family::tools].at(position).key);
    return fmt::to_string(fmt::join(names, " "));
  }

private:
  lexicon words_;
  listing listed_;
};

TEST_CASE("names are read in their parts and whole, however they are joined") {
  for (const auto* const name : {"createIssue", "create_issue", "create-issue", "CREATE_ISSUE"})
    CHECK(words_of(name) == "create issue createissue");
  CHECK(words_of("git__log, HTTPServer") == "git log http server httpserver");
  CHECK(words_of("listURLs ec2Start") == "list urls listurls ec2 start ec2start");
}

TEST_CASE("case, accents and widths do not matter, and scripts are told apart") {
  CHECK(words_of("Météo Me\u0301te\u0301o ＰＤＦ ПОГОДА") == "meteo meteo pdf погода");
  CHECK(words_of("生成PDF文件。") == "生成 pdf 文件");
  CHECK(words_of("\xff\xfe").empty());
}

TEST_CASE("a word in a name counts for more than one in a description or a parameter") {
  small_catalog tools{{"notify", "Posts an invoice"}, {"invoice", "Posts a bill"}, {"idle", ""}};
  tools.add("pay", R"("inputSchema":{"properties":{"to":{"properties":{"invoiceId":{}}}}})");
  CHECK(tools.ranked("invoices", 5) == "invoice notify pay");
  CHECK(tools.ranked("invoices", 2) == "invoice notify");
  CHECK(tools.ranked("the of a").empty());
}

TEST_CASE("a synonym finds a tool, but after the word itself") {
  small_catalog tools{{"erase_row", ""}, {"delete_row", ""}, {"insert_row", ""}, {"k8s_pods", ""}};
  CHECK(tools.ranked("delete", 5) == "delete_row erase_row");
  CHECK(tools.ranked("kubernetes") == "k8s_pods");
}

TEST_CASE("one slip in a word is mended") {
  small_catalog tools{{"calendar", ""}, {"weather", ""}};
  for (const auto* const query : {"waether", "wether", "weatther", "weathor"})
    CHECK(tools.ranked(query) == "weather");
  CHECK(tools.ranked("leather").empty());
}

TEST_CASE("of a path or a URL, only its file type or site is searched for") {
  small_catalog tools{
      {"home_lights", ""}, {"csv_rows", ""}, {"youtube_captions", ""}, {"watch", ""}};
  for (const auto* const path :
       {"/home/lights/all.csv.", R"("~/home/all.csv")", R"(C:\home\all.csv)"})
    CHECK(tools.ranked(path, 5) == "csv_rows");
  CHECK(tools.ranked("lights/switches", 5) == "home_lights");
  CHECK(tools.ranked("https://www.youtube.com/watch?v=1", 5) == "youtube_captions");
}

TEST_CASE("text in any script is found, and Chinese also by its English") {
  small_catalog tools{{"a", "查询城市的天气预报"},
                      {"b", "メールを送信します"},
                      {"c", "일정을 추가합니다"},
                      {"d", "Удаляет старые файлы"},
                      {"e", "ค้นหาร้านอาหารใกล้เคียง"},
                      {"f", "Translates a document"},
                      {"g", "画一只猫"}};
  const std::map<std::string, std::string> answers{
      {"明天的天气", "a"},  {"weather forecast", "a"}, {"メール送信", "b"}, {"일정 추가", "c"},
      {"старый файл", "d"}, {"ร้านอาหาร", "e"},         {"翻译", "f"},       {"猫", "g"}};
  for (const auto& answer : answers)
    CHECK(tools.ranked(answer.first) == answer.second);
}

TEST_CASE("any text is found by itself") {
  constexpr auto pieces =
      std::to_array<std::string_view>({"A", "b", "9", "_", "-", " ", "/", "://", ".", "é", "\u0301",
                                       "天", "ｶ", "Ж", "ß", "İ", "😀"});
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must come again.
  std::mt19937 chance{1};
  for (int round = 0; round < 100; ++round) {
    std::string text = "word ";
    for (int count = 0; count < 30; ++count)
      text += pieces.at(chance() % pieces.size());
    CAPTURE(text);
    CHECK(small_catalog{{"x", "other"}, {"y", text}}.ranked(text) == "y");
  }
}

} // namespace
} // namespace fleetgate::search
