#include "runtime/settings.hpp"

#include "adapters/system/files.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {

namespace json = boost::json;

outcome<node_settings> load_settings(const data_directory& files) {
  if (std::error_code unreadable; !std::filesystem::exists(files.settings(), unreadable))
    return node_settings{};
  const auto text = read_trimmed(files.settings());
  if (!text)
    return text.error();
  try {
    const auto saved = json::parse(*text);
    const auto text_of = [&](std::string_view key) {
      return std::string{saved.at(key).as_string()};
    };
    return node_settings{text_of("listen"),
                         text_of("public_url"),
                         text_of("secret_key_file"),
                         saved.at("anonymous").as_bool(),
                         saved.at("allow_plain_http").as_bool(),
                         saved.at("max_children").to_number<std::size_t>(),
                         saved.at("max_principal_children").to_number<std::size_t>(),
                         saved.at("session_idle_s").as_int64()};
  } catch (const std::exception&) {
    return failure{failure_code::invalid_input,
                   fmt::format("{} is damaged; \"fleetgate serve\" writes it again",
                               files.settings().string())};
  }
}

std::optional<failure> save_settings(const data_directory& files, const node_settings& settings) {
  return write_private(
      files.settings(),
      json::serialize(json::object{{"listen", settings.listen},
                                   {"public_url", settings.public_url},
                                   {"secret_key_file", settings.secret_key_file},
                                   {"anonymous", settings.anonymous},
                                   {"allow_plain_http", settings.allow_plain_http},
                                   {"max_children", settings.max_children},
                                   {"max_principal_children", settings.max_principal_children},
                                   {"session_idle_s", settings.session_idle_s}}));
}

} // namespace fleetgate
