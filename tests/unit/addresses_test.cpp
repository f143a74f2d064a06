#include "adapters/discovery/addresses.hpp"
#include "adapters/system/wall_clock.hpp"
#include "messages/graph.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

namespace fleetgate::discovery {
namespace {

std::string guessed(const std::map<std::string, std::string>& variables,
                    const std::vector<std::string>& arguments = {}) {
  process_launch process;
  for (const auto& [name, value] : variables)
    process.environment.emplace(name, value);
  for (const auto& argument : arguments)
    process.arguments.emplace_back(argument);
  std::vector<std::string> names;
  for (const auto& found : guess_hosts(process))
    names.emplace_back(name_in(found.where.service_id()));
  return fmt::to_string(fmt::join(names, " "));
}

TEST_CASE("hosts are guessed from the ways in which entries name them") {
  CHECK(guessed({{"API", "https://API.example/v1?key=k"}}) == "api.example");
  CHECK(guessed({{"DB", "postgresql+asyncpg://u:p@db.example/app"}}) == "db.example:5432");
  CHECK(guessed({{"DB", "jdbc:sqlserver://db.example;password=p"}}) == "db.example:1433");
  CHECK(guessed({{"DB", "mongodb://u:p@one.example:1,two.example:2/x"}}) == "one.example:1");
  CHECK(guessed({{"PGHOST", "127.0.0.1"}, {"PGPORT", "6432"}}) == "localhost:6432");
  CHECK(guessed({{"REDIS_HOST", "cache"}, {"S3_ENDPOINT", "[fd00::1]:9000"}}) ==
        "cache:6379 [fd00::1]:9000");
  CHECK(guessed({{"PGHOST", "pg.example"}, {"PINECONE_INDEX_HOST", "i.example"}}) ==
        "pg.example:5432 i.example");
  CHECK(guessed({{"NODES", "http://a:9200,http://b:9200"}}) == "a:9200 b:9200");
  CHECK(guessed({}, {"--url=ws://a.example:81", "https://b.example/@scope/x"}) ==
        "a.example:81 b.example");
  CHECK(guessed({}, {R"({"a":"http://a.example","b":"redis://b.example"})"}) ==
        "a.example:80 b.example:6379");
}

TEST_CASE("where a server listens, or comes from, is no guess") {
  CHECK(guessed(
            {{"HOST", "localhost"}, {"MCP_HOST", "0.0.0.0"}, {"UV_INDEX_URL", "https://i.example"}})
            .empty());
  CHECK(guessed({}, {"--from", "https://a.example/x.whl", "git+https://b.example/x",
                     "--registry=https://c.example"})
            .empty());
}

TEST_CASE("no part of a password is taken for a host") {
  for (const std::string password :
       {"12/secret", "12?secret", "12#secret", "secret@secret", "12 secret", "12'secret", "12/",
        "secret://secret", "12,secret", "12;secret", "12/https://secret"}) {
    CAPTURE(password);
    const auto hosts = guessed({{"DB", "postgres://secret:" + password + "@db.example/app"}});
    CHECK((hosts.empty() || hosts == "db.example:5432"));
  }
  CHECK(guessed({{"PASSWORD", "abc://secret"}, {"DB_HOST", "user:secret@db"}}).empty());
  CHECK(guessed({{"A", "https://secret/@a.example"}, {"WALLET_ADDR", "0xsecret"}}).empty());
}

TEST_CASE("a label keeps its words and hosts, and loses its secrets") {
  CHECK(public_label("Front door: left") == "Front door: left");
  CHECK(public_label("cam rtsp://admin:pw@10.0.0.2:554/s?t=1") == "cam 10.0.0.2:554");
  CHECK(public_label("admin:pw@nas token=abc") == "nas token=<redacted>");
  CHECK(public_label("Temp=20") == "Temp=20");
  CHECK(public_label("ftp://u:1/2@nas") == "<redacted>");
}

TEST_CASE("a timestamp is read with its fraction and its zone, or not at all") {
  const auto read = [](const char* text) {
    const auto time = from_timestamp(text);
    return time ? to_timestamp(time->time_since_epoch().count()) : "";
  };
  CHECK(read("2027-01-02T15:04:05Z") == "2027-01-02T15:04:05.000Z");
  CHECK(read("2027-01-02T15:04:05.123456+02:00") == "2027-01-02T13:04:05.123Z");
  CHECK(read("2027-01-02T23:04:05-05:30") == "2027-01-03T04:34:05.000Z");
  for (const auto* wrong :
       {"2027-01-02", "2027-01-02T15:04:05", "2027-02-30T00:00:00Z", "2027-01-02T15:04:05Zx"})
    CHECK(read(wrong).empty());
}

} // namespace
} // namespace fleetgate::discovery
