#include "adapters/cli/serve_options.hpp"

#include "messages/text.hpp"

#include <CLI/CLI.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

/// The path becomes absolute, as a node in the background has another directory.
CLI::Option* add_file(CLI::App& serve, const char* name, std::string& path, const char* help) {
  return serve.add_option(name, path, help)
      ->type_name("FILE")
      ->transform([](const std::string& given) {
        return given.empty() ? given : std::filesystem::absolute(given).string();
      });
}

CLI::Option* add_count(CLI::App& serve, const char* name, auto& value, const char* help, int most) {
  const CLI::Range range{1, most};
  const auto check = [range, most](const std::string& given) {
    return range(given).empty()
               ? ""
               : fmt::format("{} is no whole number from 1 to {}", printable(given), most);
  };
  return serve.add_option(name, value, help)
      ->check(check, range.get_description())
      ->capture_default_str();
}

/// Gives it without a final slash.
std::string as_origin(const std::string& given) {
  const auto url = boost::urls::parse_uri(given);
  if (!url || (url->scheme() != "http" && url->scheme() != "https") ||
      url->encoded_host().empty() || url->has_userinfo() || url->encoded_target().size() > 1)
    throw CLI::ValidationError{
        "it must be http:// or https://, a host and a port, and nothing else"};
  return std::string{url->encoded_origin()};
}

void define_serving(CLI::App& serve, node_settings& settings) {
  serve.add_option("--listen", settings.listen, "The HTTP address")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  serve.add_flag("--anonymous", settings.anonymous, "Open /mcp to callers without a token");
  serve.add_option("--public-url", settings.public_url, "The address that clients use")
      ->type_name("URL");
  serve.add_flag("--allow-plain-http", settings.allow_plain_http,
                 "Listen beyond loopback, as behind a proxy that ends TLS");
  auto* const chain =
      add_file(serve, "--tls-cert", settings.tls_cert, "Serve HTTPS with this PEM chain");
  chain->needs(
      add_file(serve, "--tls-key", settings.tls_key, "The certificate's key")->needs(chain));
  add_file(serve, "--secret-key-file", settings.secret_key_file, "The key of the store");
  add_tools_option(serve, settings.tools)->capture_default_str();
}

void define_bounds(CLI::App& serve, node_settings& settings) {
  constexpr int most_children = 1'000'000;
  constexpr int century_days = 100 * 365;
  add_count(serve, "--max-children", settings.max_children, "How many servers may run at once",
            most_children);
  add_count(serve, "--max-principal-children", settings.max_principal_children,
            "The same for any one principal", most_children);
  add_count(serve, "--session-idle", settings.session_idle_s,
            "Seconds until an unused HTTP session ends", 365 * 24 * 3600);
  add_count(serve, "--audit-days", settings.audit_days, "How long audit records are kept",
            century_days);
  add_count(serve, "--audit-mib", settings.audit_mib, "How many MiB of them are kept", 1 << 20);
  add_count(serve, "--graph-days", settings.graph_days, "How long the graph's past is kept",
            century_days);
  add_count(serve, "--graph-mib", settings.graph_mib, "How many MiB of it are kept", 1 << 20);
}

void define_provider(CLI::App& serve, provider_settings& oidc) {
  auto* const issuer =
      serve.add_option("--oidc-issuer", oidc.issuer, "Take this OpenID provider's tokens")
          ->type_name("URL");
  const auto add = [&](const char* name, auto& value, const char* help) {
    serve.add_option(name, value, help)->needs(issuer)->allow_extra_args(false);
  };
  add("--oidc-audience", oidc.audiences,
      "What they must have as aud; the default is the /mcp address");
  add("--oidc-subject-claim", oidc.subject_claim,
      "The claim that names the user; the default is sub");
  add("--oidc-groups-claim", oidc.group_claims,
      "A claim that chooses profiles; the default is groups");
  add("--oidc-scope", oidc.scopes, "A scope that clients should ask for");
  add_file(serve, "--oidc-ca-file", oidc.ca_file, "The authority of the provider's certificate")
      ->needs(issuer);
  add("--oidc-client-id", oidc.client_id, "The client as which the dashboard signs users in");
  add_file(serve, "--oidc-client-secret-file", oidc.client_secret_file,
           "That client's secret, if it has one")
      ->needs(issuer);
}

void define_telemetry(CLI::App& serve, node_settings& settings) {
  serve.add_option("--log-format", settings.log_format, "How the log is written")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  auto& otlp = settings.otlp;
  auto* const collector =
      serve.add_option("--otlp-endpoint", otlp.endpoint, "Send spans to this collector")
          ->type_name("URL");
  add_file(serve, "--otlp-headers-file", otlp.headers_file, "Lines of Name: value for it")
      ->needs(collector);
  serve.add_option("--otlp-sample", otlp.sample, "The share of requests that begin a trace")
      ->check(CLI::Range(0.0, 1.0))
      ->needs(collector)
      ->capture_default_str();
}

void define_cluster(CLI::App& serve, cluster_settings& cluster) {
  auto* const etcd =
      serve.add_option("--etcd", cluster.etcd, "Join the cluster that this etcd holds")
          ->type_name("URL,...")
          ->delimiter(',')
          ->transform(as_origin)
          ->allow_extra_args(false);
  auto* const user =
      serve.add_option("--etcd-user", cluster.etcd_user, "Log in to etcd as this user")
          ->needs(etcd);
  user->needs(
      add_file(serve, "--etcd-password-file", cluster.etcd_password_file, "That user's password")
          ->needs(user));
  add_file(serve, "--etcd-ca-file", cluster.etcd_ca_file, "The authority of etcd's certificates")
      ->needs(etcd);
  serve.add_option("--etcd-prefix", cluster.etcd_prefix, "What the cluster's keys begin with")
      ->needs(etcd)
      ->capture_default_str();
  serve
      .add_option("--node-name", cluster.node_name,
                  "This node's name; the default is made from the machine's")
      ->check([](const std::string& name) {
        return is_plain_name(name) ? "" : "it must be up to 64 letters, digits and _-.@";
      })
      ->needs(etcd);
  serve
      .add_option("--node-url", cluster.node_url,
                  "Where the other nodes reach it; the default is --listen")
      ->type_name("URL")
      ->transform(as_origin)
      ->needs(etcd);
  add_file(serve, "--node-ca-file", cluster.node_ca_file,
           "The authority of the other nodes' certificates")
      ->needs(etcd);
  add_count(serve, "--token-trust", cluster.token_trust_s,
            "Seconds for which tokens hold without etcd", 24 * 3600)
      ->needs(etcd);
}

} // namespace

CLI::Option* add_tools_option(CLI::App& command, std::string& mode) {
  return command.add_option("--tools", mode, "List all tools, or give find_tools in their place")
      ->check(
          CLI::IsMember(std::vector<std::string>{tool_mode_names.begin(), tool_mode_names.end()}));
}

void define_settings(CLI::App& serve, node_settings& settings) {
  define_serving(serve, settings);
  define_bounds(serve, settings);
  define_provider(serve, settings.oidc);
  define_telemetry(serve, settings);
  define_cluster(serve, settings.cluster);
}

} // namespace fleetgate
