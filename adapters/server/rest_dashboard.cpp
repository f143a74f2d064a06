#include "adapters/server/rest_dashboard.hpp"

#include "adapters/config/client_config.hpp"
#include "adapters/config/widget_form.hpp"
#include "adapters/server/cookies.hpp"
#include "adapters/server/page_endpoint.hpp"
#include "adapters/server/rest_output.hpp"
#include "adapters/server/rest_sessions.hpp"
#include "adapters/server/schema_check.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"

#include <boost/json.hpp>

namespace fleetgate::rest {
namespace {

namespace json = boost::json;

intent::any answer_with(const rest_call& call, const json::object& body) {
  call.reply.send_json(200, body);
  return intent::answered{};
}

intent::sequel import_of(const outcome<client_config>& file, bool prune) {
  if (!file)
    return file.error();
  json::array skipped;
  for (const auto& entry : file->skipped)
    skipped.push_back(json::object{{"name", entry.name}, {"cause", entry.cause}});
  return intent::control{
      order_for(*file, prune),
      [skipped, notices = file->notices](response& reply, const control_report& answer) {
        auto described = describe(std::get<import_report>(answer));
        described["notices"] = json::value_from(notices);
        described["skipped"] = skipped;
        reply.send_json(200, described);
      }};
}

std::optional<failure> refusal_of(const widget_status& card) {
  // Wrong arguments come first, so that nobody is asked to allow a call that cannot be made.
  const bool has_tool = !card.problem || card.problem->code == failure_code::authorization_denied;
  if (auto fault =
          has_tool ? argument_fault(card.definition.view(), card.declared.arguments) : std::nullopt)
    return failure{failure_code::invalid_input, std::move(*fault)};
  return card.problem;
}

intent::any widget_change(const rest_call& call, std::optional<widget> wanted) {
  return intent::control{change_widget{call.name, std::move(wanted)},
                         [name = call.name](response& reply, const control_report&) {
                           reply.send_json(200, json::object{{"name", name}});
                         }};
}

} // namespace

rest_plan show_caller(const rest_call& call) {
  return answer_with(call, {{"principal", call.caller.principal()},
                            {"role", to_string(call.proved.role)},
                            {"version", product_version()}});
}

rest_plan make_link(const rest_call& call) {
  if (call.node.public_url.empty())
    return failure{failure_code::node_unavailable,
                   "The node serves no HTTP, as its port was taken; stop it, and run: fleetgate "
                   "serve --listen HOST:PORT"};
  return answer_with(call, {{"url", make_sign_in_link(call.node, call.proved)}});
}

rest_plan sign_out(const rest_call& call) {
  const auto cookie = sign_in_cookie(call.head);
  call.node.tokens.sign_out(cookie.value());
  call.reply.add_header("Set-Cookie", cookie.setting("", {}, false));
  return answer_with(call, {});
}

/// Off the loop, as an entry can name files.
rest_plan import_upload(const rest_call& call) {
  if (call.name.empty() || call.name.size() > limits::server_name_bytes ||
      printable(call.name) != call.name)
    return failure{.message = "Name the upload as its file is called"};
  return intent::any{intent::errand{[&io = call.node.io, name = call.name, text = call.body,
                                     prune = call.parameter("prune") ==
                                             "true"](const intent::go_on& done) {
    const auto file = std::make_shared<outcome<client_config>>();
    offload(
        io,
        [file, name, text] { *file = read_uploaded_config(name, text, current_surroundings()); },
        [file, prune, done] { done(import_of(*file, prune)); });
  }}};
}

rest_plan list_widgets(const rest_call& call) {
  return intent::any{intent::control{
      report_widgets{{}, call.directory}, [](response& reply, const control_report& answer) {
        json::array cards;
        for (const auto& card : std::get<widget_report>(answer).widgets) {
          auto& described = cards.emplace_back(write_widget(card.declared)).get_object();
          described["name"] = card.declared.name;
          described["source"] = card.declared.source;
          described["shipped"] = card.is_shipped;
          described["error"] = describe(refusal_of(card));
        }
        reply.send_json(200, json::object{{"widgets", std::move(cards)}});
      }}};
}

rest_plan run_widget(const rest_call& call) {
  if (call.name.empty())
    return failure{failure_code::not_found, "Name a widget"};
  return intent::any{
      intent::chain{report_widgets{call.name, call.directory},
                    [directory = call.directory](const control_report& answer) -> intent::sequel {
                      const auto& card = std::get<widget_report>(answer).widgets.front();
                      if (auto problem = refusal_of(card))
                        return *problem;
                      auto talk = call_for(card, directory);
                      return talk ? intent::sequel{std::move(*talk)} : talk.error();
                    }}};
}

rest_plan put_widget(const rest_call& call) {
  auto card = read_widget(call.name, parse_own_json(call.body));
  if (!card)
    return failure{card.error().code, "The widget is refused: " + card.error().message};
  return widget_change(call, std::move(*card));
}

rest_plan delete_widget(const rest_call& call) {
  return widget_change(call, std::nullopt);
}

} // namespace fleetgate::rest
