#include "adapters/links/text_queue.hpp"

#include "adapters/system/priority.hpp"

#include <utility>
#include <vector>

namespace fleetgate {

void text_queue::add(std::string text, std::function<void(parsed_message)> visit) {
  size_bytes_ += text.size();
  waiting_.push_back({std::move(text), std::move(visit)});
  if (waiting_.size() == 1)
    read_next();
}

/// Takes all that waits, so that many small texts behind a large one share a thread.
void text_queue::read_next() {
  struct reading {
    std::string text;
    std::vector<parsed_message> messages;
  };
  const auto batch = std::make_shared<std::vector<reading>>();
  for (auto& waiting : waiting_)
    batch->push_back({std::move(waiting.text)});
  const auto read_all = [batch] {
    give_way_to_calls();
    for (auto& one : *batch)
      for_each_message(std::move(one.text),
                       [&](parsed_message message) { one.messages.push_back(std::move(message)); });
  };
  offload(io_, read_all, [this, batch, taken_bytes = size_bytes_] {
    std::list<entry> done;
    done.splice(done.end(), waiting_, waiting_.begin(),
                std::next(waiting_.begin(), std::ssize(*batch)));
    size_bytes_ -= taken_bytes;
    for (auto one = batch->begin(); const auto& taken : done)
      for (auto& message : (one++)->messages)
        taken.visit(std::move(message));
    if (!is_empty())
      read_next();
    else if (const auto next = std::exchange(next_, nullptr))
      next();
  });
}

} // namespace fleetgate
