#include "adapters/http/form.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include <vector>

namespace fleetgate::http {

std::string encode_field(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string write_form(const form& fields) {
  std::string text;
  for (const auto& [name, value] : fields)
    if (!value.empty())
      text += (text.empty() ? "" : "&") + encode_field(name) + "=" + encode_field(value);
  return text;
}

// Boost.URL's own reader of queries refuses characters that browsers send as they are, such as "|".
form read_form(std::string_view text) {
  std::vector<std::string> pairs;
  boost::split(pairs, boost::replace_all_copy(std::string{text}, "+", " "), boost::is_any_of("&"));
  form fields;
  for (const std::string_view pair : pairs) {
    const auto split = pair.find('=');
    const auto name = boost::urls::make_pct_string_view(pair.substr(0, split));
    const auto value = boost::urls::make_pct_string_view(pair.substr(split + 1));
    if (split != std::string_view::npos && name && value)
      fields.emplace(name->decode(), value->decode());
  }
  return fields;
}

} // namespace fleetgate::http
