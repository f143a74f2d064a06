#include "tests/simulation/client.hpp"

#include "messages/own_json.hpp"
#include "messages/wire/compose.hpp"
#include "tests/support/fakes.hpp"

namespace fleetgate::simulation {
namespace {

constexpr std::string_view capabilities = R"({"elicitation":{}})";
constexpr std::string_view filled_form =
    R"({"action":"accept","content":{"name":"payload-typed"}})";

} // namespace

std::set<std::string> tools_in(const rpc_message& answer) {
  std::set<std::string> names;
  for (const auto tool : raw::elements(answer.get("tools")))
    names.insert(raw::text(raw::find(tool, "name")));
  return names;
}

std::shared_ptr<client> client::connect(world& outside, const supervisor_handle& supervisor,
                                        std::string name) {
  auto& chance = outside.chance;
  auto made = std::make_shared<client>(outside, std::move(name));
  made->is_modern_ = chance.one_in(2);
  made->self_ = testing::spawn_fake<client_handle>(outside, made);
  const audience who{testing::caller_named(chance.one_in(2) ? "owner" : "guest"),
                     {chance.one_in(2) ? "/one" : "/two"},
                     made->is_modern_ ? "" : made->name_};
  tell(supervisor, open_session{who,
                                {made->self_},
                                secret{std::string{session_seal}},
                                !made->is_modern_ && chance.one_in(2)});
  return made;
}

void client::on(session_opened opened) {
  outside_.books.track(opened.session.address());
  session_ = std::move(opened.session);
  if (is_closing_)
    return close();
  if (is_modern_)
    return;
  send({rpc_method::initialize},
       fmt::format(R"("protocolVersion":"2025-11-25","capabilities":{},)", capabilities));
  requests_[++last_exchange_] = {};
  tell(session_, open_stream{{self_, last_exchange_}});
}

void client::on(const session_refused& /*refused*/) {
  ++outside_.books.counts["refused sessions"];
}

// -- Asking ---------------------------------------------------------------------------------------

/// `members` ends in a comma, or is empty.
std::uint64_t client::send(request wanted, std::string_view members,
                           std::vector<parameter_header> headers) {
  const auto number = ++last_exchange_;
  const auto era = is_modern_ ? fmt::format(R"(,"{}":"2026-07-28","{}":{})", meta_key::version,
                                            meta_key::capabilities, capabilities)
                              : "";
  const auto params =
      fmt::format(R"({{{}"_meta":{{"progressToken":{}{}}}}})", members, number, era);
  from_client message{compose::as_message(compose::request(number, wanted.method, params)),
                      {self_, number}};
  if (is_modern_)
    message.headers = std::move(headers);
  requests_[number] = std::move(wanted);
  tell(session_, std::move(message));
  return number;
}

std::uint64_t client::send_call(request wanted, std::string_view more_members) {
  const auto zone = "payload-" + wanted.server;
  auto call = fmt::format(R"("name":"{}__call","arguments":{{"tag":"{}","zone":"{}"}})",
                          wanted.server, wanted.tag, zone);
  if (outside_.chance.one_in(4))
    call = fmt::format(R"("name":"call_tool","arguments":{{{}}})", call);
  return send(std::move(wanted), fmt::format("{},{}", call, more_members), {{"Zone", zone}});
}

std::uint64_t client::call(const std::string& server) {
  if (outside_.chance.one_in(8)) {
    send({rpc_method::tools_call}, R"("name":"find_tools","arguments":{"query":"payload-call"},)");
    send({rpc_method::tools_call},
         fmt::format(R"("name":"load_tools","arguments":{{"servers":["{}"]}},)", server));
  }
  return send_call(
      {rpc_method::tools_call, fmt::format("payload-{}-{}", name_, last_exchange_), server}, {});
}

std::uint64_t client::list_tools() {
  return send({rpc_method::tools_list}, {});
}

void client::subscribe(const std::string& server) {
  if (is_modern_)
    send({rpc_method::listen},
         fmt::format(R"("notifications":{{"resourceSubscriptions":["sim://{}"]}},)", server));
  else
    send({rpc_method::subscribe}, fmt::format(R"("uri":"sim://{}",)", server));
}

void client::send_unanswered(const splice& text) {
  tell(session_, from_client{compose::as_message(text), {self_, ++last_exchange_}});
}

void client::give_up_one() {
  std::vector<std::uint64_t> open;
  for (const auto& [number, asked] : requests_)
    if (!asked.is_answered && !asked.is_dropped && asked.method != rpc_method::other)
      open.push_back(number);
  if (open.empty())
    return;
  const auto number = outside_.chance.pick(open);
  if (!is_modern_ && outside_.chance.one_in(2))
    return send_unanswered(
        compose::notification(rpc_method::cancelled, fmt::format(R"({{"requestId":{}}})", number)));
  requests_[number].is_dropped = true;
  tell(session_, exchange_dropped{number});
}

void client::close() {
  is_closing_ = true;
  tell(std::exchange(session_, nullptr), close_session{});
}

// -- Checking -------------------------------------------------------------------------------------

void client::on(const to_client& message) {
  auto& books = outside_.books;
  const auto found = requests_.find(message.exchange);
  if (!books.expect(found != requests_.end(), "{} got a message for an exchange of another", name_))
    return;
  auto& asked = found->second;
  books.expect(!asked.is_answered, "request {} of {} got a message after its answer: {}",
               message.exchange, name_, message.text.str());
  asked.is_answered = message.last;
  if (message.text.empty() || asked.is_dropped)
    return;
  const auto got = compose::as_message(message.text);
  if (got->is_request()) {
    on_question(*got);
  } else if (got->method() == rpc_method::progress) {
    books.expect(raw::says(got->get("message"), asked.tag) &&
                     got->get(meta_key::progress_token) == std::to_string(message.exchange),
                 "{} got the progress of another call: {}", asked.tag, got->text());
  } else if (got->is_answer()) {
    books.expect(message.last && got->id() == std::to_string(message.exchange),
                 "request {} of {} got {}", message.exchange, name_, got->text());
    asked.answer = got;
    on_answer(asked, *got);
  }
}

void client::expect_own(const std::string& tag) const {
  outside_.books.expect(tag.starts_with("payload-" + name_ + "-"), "{} was asked about {}", name_,
                        tag);
}

void client::on_question(const rpc_message& question) {
  ++outside_.books.counts["questions"];
  expect_own(raw::text(question.get("message")));
  if (session_)
    send_unanswered(compose::result(question.id(), filled_form));
}

void client::on_answer(const request& asked, const rpc_message& answer) {
  auto& books = outside_.books;
  const bool is_error = answer.kind() == rpc_message::type::error;
  if (const auto own = is_error ? answer.get("data") : answer.get_meta(meta_key::failure);
      !own.empty()) {
    const auto problem = failure_from_json(parse_own_json(own)).value();
    ++books.counts[to_string(problem.code)];
    if (!problem.delivered && !asked.tag.empty() && !asked.is_retry)
      books.on_denied_delivery(asked.tag);
  } else if (asked.method == rpc_method::initialize) {
    is_initialized_ = true;
  } else if (asked.method == rpc_method::tools_list) {
    ++books.counts["lists"];
    books.on_listed(tools_in(answer));
  } else if (raw::says(answer.get("resultType"), "input_required")) {
    ++books.counts["questions"];
    const auto [key, question] = raw::members(answer.get("inputRequests")).at(0);
    expect_own(raw::text(raw::find(raw::find(question, "params"), "message")));
    if (session_ && !outside_.strikes(5))
      send_call({asked.method, asked.tag, asked.server, true},
                fmt::format(R"("inputResponses":{{{}:{}}},"requestState":{},)", key, filled_form,
                            answer.get("requestState")));
  } else if (asked.method == rpc_method::tools_call && asked.tag.empty()) {
    ++books.counts["meta-tool calls"];
  } else if (asked.method == rpc_method::tools_call) {
    ++books.counts["answered calls"];
    const auto said = is_error ? answer.get("message")
                               : raw::find(raw::elements(answer.get("content")).at(0), "text");
    books.expect(raw::says(said, asked.tag), "{} got the answer to {}", asked.tag, said);
  }
}

rpc_message_ptr client::answer_to(std::uint64_t exchange) const {
  return requests_.at(exchange).answer;
}

void client::expect_all_answered() const {
  for (const auto& [number, asked] : requests_) {
    const bool is_stream = asked.method == rpc_method::other || asked.method == rpc_method::listen;
    outside_.books.expect(asked.is_answered || asked.is_dropped || (is_stream && !is_closing_),
                          "request {} of {} ({}) got no answer", number, name_, asked.tag);
  }
}

} // namespace fleetgate::simulation
