#pragma once

#include <set>
#include <string>
#include <string_view>

namespace fleetgate::oauth {

/// An answer to a browser or a provider.
struct page {
  int status = 200;
  std::string body;
  std::string_view content_type = "text/html; charset=utf-8";
  std::string location;
  std::string cookie;
};

page notice_page(int status, std::string_view title, std::string_view text);

/// Asks whether to go on as this principal, and for these secrets if there are any.
page question_page(std::string_view server, std::string_view principal,
                   const std::set<std::string>& secrets, std::string_view complaint = {});

} // namespace fleetgate::oauth
