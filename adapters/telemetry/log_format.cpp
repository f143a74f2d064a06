#include "adapters/telemetry/log_format.hpp"

#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace fleetgate {
namespace {

class quoted_message final : public spdlog::custom_flag_formatter {
public:
  void format(const spdlog::details::log_msg& line, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    out.append(raw::quote(printable({line.payload.data(), line.payload.size()})));
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<quoted_message>();
  }
};

} // namespace

void begin_logging(bool as_json) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("fleetgate"));
  if (!as_json)
    return spdlog::set_pattern("%Y-%m-%d %T %l: %v");
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<quoted_message>('*').set_pattern(
      R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})");
  spdlog::set_formatter(std::move(formatter));
}

} // namespace fleetgate
