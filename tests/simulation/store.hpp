#pragma once

#include "messages/actor.hpp"
#include "messages/catalog_messages.hpp"
#include "tests/simulation/world.hpp"

namespace fleetgate::simulation {

/// A store that fails, answers late, loses acknowledgements, and acknowledges the wrong thing.
struct store {
  world& outside;

  static void on(const read_store& /*order*/) {}

  void on(const commit& order) const {
    outside.books.track(order.candidate);
    if (outside.strikes(15)) {
      ++outside.books.counts["lost acknowledgements"];
      return;
    }
    const auto delay = outside.strikes(20) ? outside.chance.up_to(2 * limits::acknowledgement_wait)
                                           : outside.latency();
    outside.after(delay, [*this, order] { answer(order); });
  }

  void answer(const commit& order) const {
    auto written = order.candidate->stamp;
    if (outside.strikes(10))
      return tell(
          order.supervisor,
          commit_failed{order.ticket, {failure_code::store_unavailable, "The disk is full"}});
    if (outside.strikes(15))
      written.family_digests.erase(family::prompts);
    else if (outside.strikes(15))
      written.digest = "another";
    else
      outside.books.on_acknowledged(*order.candidate);
    tell(order.supervisor, commit_acknowledged{order.ticket, std::move(written)});
  }
};

} // namespace fleetgate::simulation
