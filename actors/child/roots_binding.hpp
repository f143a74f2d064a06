#pragma once

#include "actors/rules/isolation.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/describe.hpp>

#include <optional>

namespace fleetgate {

/// A legacy server may keep the roots that it is given, while each request of a modern client may
/// come from another project. So a child that serves such clients is free only until its server
/// asks. Then it takes only calls that bring the same roots: for good if the server asked by
/// itself, and otherwise until the call in which it asked has ended.
class roots_binding {
public:
  /// The server has asked, and no call is known to be the cause. `request`, if there is one, waits
  /// for the next call's roots. Returns the one that waited before.
  rpc_message_ptr on_asked(rpc_message_ptr request) {
    if (is_free())
      stage_ = stage::wanted;
    return std::exchange(waiting_, std::move(request));
  }

  /// The question has gone to the client of this call.
  void on_asked_during(std::uint64_t call) {
    if (!is_free())
      return;
    stage_ = stage::promised;
    borrower_ = call;
  }

  /// That call, or 0.
  [[nodiscard]] std::uint64_t borrower() const { return borrower_; }

  [[nodiscard]] bool is_free() const { return stage_ == stage::free; }

  /// Whether a call with this `roots/list` result, or with none, may go to the server.
  /// It cannot bind a server that still has calls of unknown roots open.
  [[nodiscard]] bool admits(std::string_view roots, bool is_idle) const {
    return is_free() || (!roots.empty() && stage_ == stage::wanted && is_idle) ||
           (!roots.empty() && stage_ == stage::bound && with_roots({}, roots) == bound_);
  }

  /// Binds an unbound child. Returns the server's request that these roots answer, if one waits.
  rpc_message_ptr bind(std::string_view roots) {
    if (stage_ == stage::wanted || stage_ == stage::promised) {
      stage_ = stage::bound;
      bound_ = with_roots({}, roots);
      result_ = roots;
    }
    return std::exchange(waiting_, nullptr);
  }

  /// The result that it is bound to, or nothing.
  [[nodiscard]] const std::string& result() const { return result_; }

private:
  enum class stage : std::uint8_t { free, wanted, promised, bound };
  BOOST_DESCRIBE_NESTED_ENUM(stage, free, wanted, promised, bound)

  stage stage_ = stage::free;
  rpc_message_ptr waiting_;
  std::uint64_t borrower_ = 0;
  workspace bound_;
  std::string result_;

  BOOST_DESCRIBE_CLASS(roots_binding, (), (), (), (stage_, waiting_, borrower_, bound_, result_))
};

} // namespace fleetgate
