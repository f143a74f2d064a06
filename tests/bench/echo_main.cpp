#include "tests/bench/echo_http.hpp"
#include "tests/bench/echo_server.hpp"
#include "tests/bench/echo_stdio.hpp"
#include "tests/bench/era_option.hpp"
#include "tests/bench/give_way_option.hpp"

#include <CLI/CLI.hpp>

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <string>

int main(int argument_count, char** arguments) try {
  using namespace fleetgate::bench;

  era spoken = {};
  bool use_stdio = false;
  std::uint16_t port = 0;
  std::string tools_file;
  CLI::App command{"An MCP server whose one tool, echo, returns its message."};
  add_era_option(command, spoken);
  add_give_way_option(command);
  command
      .add_option("--tools", tools_file, "List the JSON array in this file's first line instead")
      ->check(CLI::ExistingFile);
  auto* transport = command.add_option_group("Transport");
  transport->add_flag("--stdio", use_stdio, "Serve standard input and output");
  transport->add_option("--port", port, "Serve Streamable HTTP on this port of 127.0.0.1");
  transport->require_option(1);
  CLI11_PARSE(command, argument_count, arguments);

  std::string listed;
  std::getline(std::ifstream{tools_file}, listed);
  echo_server server{spoken, listed};
  if (use_stdio)
    serve_stdio(server);
  else
    serve_http(server, port);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << "fleetgate_echo: " << error.what() << '\n';
  return EXIT_FAILURE;
}
