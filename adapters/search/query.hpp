#pragma once

#include "adapters/search/tool_index.hpp"

namespace fleetgate::search {

/// What a query asks of this index: each word once, mended if it is misspelt.
std::vector<query_word> read_query(std::string_view text, const tool_index& index, lexicon& words);

} // namespace fleetgate::search
