#include "adapters/http/mcp_headers.hpp"
#include "adapters/http/parser.hpp"
#include "adapters/http/sse_parser.hpp"
#include "adapters/io/line_splitter.hpp"
#include "adapters/server/authenticator.hpp"
#include "adapters/server/origin_policy.hpp"
#include "messages/encoding.hpp"
#include "messages/redactor.hpp"
#include "messages/text.hpp"

#include <doctest/doctest.h>

namespace fleetgate::testing {
namespace {

using texts = std::vector<std::string>;

/// A stream must read the same wherever it is cut.
void for_each_cut(std::string_view input, const std::function<void(const texts&)>& check) {
  for (std::size_t cut = 0; cut <= input.size(); ++cut)
    check({std::string{input.substr(0, cut)}, std::string{input.substr(cut)}});
}

class request_collector final : public http::parser::events {
public:
  texts seen;
  http::parser parser{http::parser::reading::requests, *this};

private:
  void on_head(const http::head& request) override {
    seen.push_back(request.target + std::string{request.get("X-NAME")});
  }
  void on_body(std::string_view piece) override { seen.back() += piece; }
  void on_complete() override { parser.next_message(); }
  void on_malformed(const std::string& /*cause*/, bool is_too_large) override {
    seen.emplace_back(is_too_large ? "too large" : "malformed");
  }
};

TEST_CASE("events are read with any line ends") {
  for_each_cut(
      "\xef\xbb\xbf"
      "data: one\r\n\r\n: comment\nid: 1\nretry: 250\ndata:\n\nevent: endpoint\ndata: /x\n\n"
      "event: message\rdata:two\rdata:  three\r\rid: 2\ndata: unfinished\n",
      [](const texts& pieces) {
        http::sse_parser events{100};
        texts messages;
        for (const auto& piece : pieces)
          CHECK(events.feed(piece, [&](std::string_view type, const std::string& data) {
            messages.push_back(std::string{type} + " " + data);
          }));
        CHECK(messages == texts{"message one", "endpoint /x", "message two\n three"});
        CHECK(events.last_id() == "1");
        CHECK(events.retry() == milliseconds{250});
      });
}

TEST_CASE("an event past the limit is refused before it ends") {
  http::sse_parser events{100};
  CHECK_FALSE(
      events.feed("data: " + std::string(200, 'x'), [](std::string_view, const std::string&) {}));
}

TEST_CASE("a line past the limit is reported once, and the next is read") {
  for_each_cut("one\r\n\n0123456789\ntwo\n", [](const texts& pieces) {
    line_splitter splitter{5};
    texts lines;
    for (const auto& piece : pieces)
      splitter.feed(piece, [&](const std::optional<std::string>& line) {
        lines.push_back(line.value_or("too long"));
      });
    CHECK(lines == texts{"one", "too long", "two"});
  });
}

TEST_CASE("pipelined requests are read one after the other") {
  for_each_cut("POST /a HTTP/1.1\r\nx-name: 1\r\nContent-Length: 2\r\n\r\nhi"
               "POST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n1\r\ny\r\n0\r\n\r\n"
               "GET /c HTTP/1.1\r\n\r\n",
               [](const texts& pieces) {
                 request_collector requests;
                 for (const auto& piece : pieces)
                   requests.parser.feed(piece);
                 CHECK(requests.seen == texts{"/a1hi", "/bxy", "/c"});
               });
}

TEST_CASE("a request that could be framed in two ways, or whose head has no end, is refused") {
  const auto verdict = [](const std::string& input) {
    request_collector requests;
    requests.parser.feed(input);
    return requests.seen.back();
  };
  const std::string start = "POST / HTTP/1.1\r\n";
  CHECK(verdict(start + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n") == "malformed");
  CHECK(verdict(start + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n") == "malformed");
  CHECK(verdict(start + "X: " + std::string(100'000, 'x')) == "too large");
  CHECK(verdict(start + "Transfer-Encoding: chunked\r\n\r\n1;" + std::string(100'000, 'x')) ==
        "too large");
}

TEST_CASE("a header value is encoded exactly when it would not survive as it is") {
  CHECK(http::encode_value("get weather") == "get weather");
  CHECK(http::encode_value("zürich") == "=?base64?esO8cmljaA==?=");
  for (const std::string text : {" padded ", "a\r\nX-Evil: 1", "=?base64?literal?="}) {
    CHECK(http::encode_value(text).starts_with("=?base64?"));
    CHECK(http::decode_value(http::encode_value(text)) == text);
  }
  CHECK_FALSE(http::decode_value("=?base64?esO8cmljaA?="));
}

TEST_CASE("only loopback and the public address pass as Host and Origin") {
  const auto policy = *origin_policy::make("https://mcp.example.org:443/base");
  for (const auto* host :
       {"localhost", "LOCALHOST:1", "127.0.0.2:7337", "[::1]:80", "mcp.example.org"})
    CHECK_MESSAGE(policy.allows_host(host), host);
  for (const auto* host : {"", "example.org", "localhost.example.org", "127.0.0.1.example.org",
                           "example.org@localhost", "0.0.0.0", "128.0.0.1"})
    CHECK_MESSAGE(!policy.allows_host(host), host);
  for (const auto* origin : {"http://localhost:5173", "https://mcp.example.org"})
    CHECK_MESSAGE(policy.allows_origin(origin), origin);
  for (const auto* origin :
       {"null", "file://localhost", "http://mcp.example.org", "https://example.org"})
    CHECK_MESSAGE(!policy.allows_origin(origin), origin);
}

TEST_CASE("a connection's last proof does not outlive its token") {
  authenticator tokens{secret{"the owner's"}, false};
  tokens.set_access({{"alice", "default", sha256("hers")}});
  last_proof last;
  CHECK(tokens.verify("Bearer hers", last).caller.value().principal() == "alice");
  CHECK_FALSE(tokens.verify("Bearer herz", last).caller.has_value());
  CHECK(tokens.verify("Bearer hers", last).caller.has_value());
  tokens.set_access({});
  CHECK_FALSE(tokens.verify("Bearer hers", last).caller.has_value());
}

TEST_CASE("a peer's text cannot break a line or steer a terminal") {
  CHECK(printable("a\r\nb\x1b[2J\xc2\x9b\xff ü") == "a  b [2J  ü");
  CHECK(printable("üüü", 3) == "ü...");
  CHECK(printable("a\xe2\x80\xae!\xe2\x80\xac") == "a ! ");
  CHECK(shell_word("it's; rm") == R"('it'\''s; rm')");
}

TEST_CASE("a server's secrets are taken out of what it says, also in part") {
  const redactor local{
      process_launch{"run",
                     {secret{"--api-key=key-12345"}, secret{"postgres://me:pass%40word@db/x"},
                      secret{"--verbose"}},
                     {{"DEBUG", secret{"true"}}}}};
  CHECK(local("key-12345 pass@word --verbose true") == "<redacted> <redacted> --verbose true");
  const redactor remote{remote_launch{secret{"https://example.org/mcp?key=in-query"},
                                      {{"Authorization", secret{"Bearer the-token"}}}}};
  CHECK(remote("bad the-token, in-query") == "bad <redacted>, <redacted>");
}

} // namespace
} // namespace fleetgate::testing
