#pragma once

#include "actors/graph/graph_view.hpp"
#include "messages/failure.hpp"
#include "messages/graph_query.hpp"

namespace fleetgate {

/// The JSON that answers any question but a diff or the stream.
outcome<bytes> answer_query(const graph_view& view, const query_graph& query);

/// The JSON that answers a diff.
outcome<bytes> answer_diff(const graph_view& before, const graph_view& after,
                           const query_graph& query);

} // namespace fleetgate
