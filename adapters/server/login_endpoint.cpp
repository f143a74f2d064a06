#include "adapters/server/login_endpoint.hpp"

namespace fleetgate {

intent::any read_visit(const http::head& request, const std::string& body,
                       const std::string& public_url, response& reply) {
  const auto path = request.target.substr(0, request.target.find('?'));
  const bool takes_posts = path.starts_with(oauth::link_path);
  const bool is_post = takes_posts && request.method == "POST";
  if (!is_post && request.method != "GET") {
    const std::string methods = takes_posts ? "GET, POST" : "GET";
    reply.add_header("Allow", methods);
    reply.send_problem(405, {failure_code::invalid_input, "This route takes " + methods});
    return intent::answered{};
  }
  // Elsewhere any page on loopback may call, as it would need a token.
  if (const auto origin = request.get("origin");
      is_post && !origin.empty() && origin != public_url &&
      !origin.ends_with("//" + std::string{request.get("host")}))
    return intent::forbidden{"Only the node's own page may send this form"};
  return visit_in(request, body);
}

oauth::visit visit_in(const http::head& request, const std::string& body) {
  const auto path = request.target.substr(0, request.target.find('?'));
  const bool is_post = request.method == "POST";
  const auto query = request.target.substr(std::min(path.size() + 1, request.target.size()));
  return {is_post, path, http::read_form(is_post ? body : query),
          std::string{request.get("cookie")}};
}

void send_page(response& reply, const oauth::page& shown) {
  reply.add_header("Cache-Control", "no-store");
  reply.add_header("Content-Security-Policy",
                   "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'");
  // The address is a secret. Under "no-referrer" a form would send "Origin: null", and be refused.
  reply.add_header("Referrer-Policy", "same-origin");
  if (!shown.location.empty())
    reply.add_header("Location", shown.location);
  if (!shown.cookie.empty())
    reply.add_header("Set-Cookie", shown.cookie);
  reply.send(shown.status, shown.content_type, splice{shown.body});
}

} // namespace fleetgate
