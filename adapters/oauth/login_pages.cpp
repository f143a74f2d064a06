#include "adapters/oauth/login_pages.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate::oauth {
namespace {

constexpr std::string_view style =
    ":root{color-scheme:light dark}body{font:1rem/1.5 system-ui,sans-serif;max-width:34rem;"
    "margin:15vh auto;padding:0 1rem;overflow-wrap:anywhere}h1{font-size:1.4rem}"
    "label,input{display:block;width:100%;box-sizing:border-box;margin-bottom:1rem}"
    "input,button{font:inherit;padding:.4rem .8rem}";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char character : printable(text))
    html += std::string_view{"&<>\"'"}.find(character) == std::string_view::npos
                ? std::string{character}
                : fmt::format("&#{};", static_cast<int>(character));
  return html;
}

page document(int status, std::string_view title, std::string_view html) {
  return {status,
          fmt::format(R"(<!doctype html><html lang="en"><meta charset="utf-8">)"
                      R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
                      "<title>{0} - Fleetgate</title><style>{1}</style><h1>{0}</h1>{2}</html>\n",
                      escaped(title), style, html)};
}

} // namespace

page notice_page(int status, std::string_view title, std::string_view text) {
  return document(status, title, fmt::format("<p>{}</p>", escaped(text)));
}

page question_page(std::string_view server, std::string_view principal,
                   const std::set<std::string>& secrets, std::string_view complaint) {
  auto html = fmt::format(
      "<p>This lets the Fleetgate user <strong>{}</strong> use your account at <strong>{}</strong>."
      "</p><p>Go on only if that is you, and your own client has just given you this link. If "
      R"(someone sent it to you, close this page.</p><form method="post">)",
      escaped(principal), escaped(server));
  if (!complaint.empty())
    html += fmt::format(R"(<p role="alert"><strong>{}</strong></p>)", escaped(complaint));
  for (const auto& name : secrets)
    html += fmt::format(
        R"(<label>{0}<input type="password" name="{0}" autocomplete="off" required></label>)",
        escaped(name));
  html += fmt::format("<button>{}</button></form>", secrets.empty() ? "Continue" : "Save");
  return document(complaint.empty() ? 200 : 400, fmt::format("Log in to {}", server), html);
}

} // namespace fleetgate::oauth
