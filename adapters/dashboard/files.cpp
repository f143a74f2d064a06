#include "adapters/dashboard/files.hpp"

#include "messages/encoding.hpp"

#include <map>

// C++20 cannot embed a file, but the assembler can. Each ends in a NUL, and is text.
// NOLINTBEGIN(bugprone-macro-parentheses,modernize-avoid-c-arrays,portability-no-assembler)
#define FLEETGATE_EMBED(symbol, name)                                                              \
  asm(".pushsection .rodata\n" #symbol ":\n.incbin \"" FLEETGATE_DASHBOARD "/" name                \
      "\"\n.byte 0\n.popsection");                                                                 \
  extern "C" const char symbol[]
FLEETGATE_EMBED(fleetgate_page, "index.html");
FLEETGATE_EMBED(fleetgate_script, "app.js");
FLEETGATE_EMBED(fleetgate_styles, "app.css");
FLEETGATE_EMBED(fleetgate_icon, "icon.svg");
// NOLINTEND(bugprone-macro-parentheses,modernize-avoid-c-arrays,portability-no-assembler)

namespace fleetgate::dashboard {
namespace {

file embedded(std::string_view content_type, std::string_view content) {
  return {
      content_type, {std::shared_ptr<void>{}, content}, '"' + sha256(content).substr(0, 16) + '"'};
}

} // namespace

const file* find_file(std::string_view path) {
  static const std::map<std::string_view, file> files{
      {"/", embedded("text/html; charset=utf-8", fleetgate_page)},
      {"/app.js", embedded("text/javascript; charset=utf-8", fleetgate_script)},
      {"/app.css", embedded("text/css; charset=utf-8", fleetgate_styles)},
      {"/icon.svg", embedded("image/svg+xml", fleetgate_icon)}};
  const auto found = files.find(path);
  return found == files.end() ? nullptr : &found->second;
}

} // namespace fleetgate::dashboard
