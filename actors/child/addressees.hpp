#pragma once

#include "actors/child/call_table.hpp"

#include <boost/describe.hpp>

#include <deque>
#include <map>
#include <optional>
#include <string>

namespace fleetgate {

struct addressee {
  session_handle session;
  /// One of its calls, or 0 for the session as a whole.
  std::uint64_t exchange = 0;
  /// That call's id at the server.
  std::uint64_t call = 0;
};
BOOST_DESCRIBE_STRUCT(addressee, (), (session, exchange, call))

/// Works out whom a server's request or log message is for. On a pipe nothing says so, and a wrong
/// guess would show one caller's data to another, so this answers only when there is no doubt.
class addressees {
public:
  void on_call(const start_call& order);
  void on_withdrawn(const start_call& order, time_point now);
  /// `id` is that of the server's request.
  void on_asked(std::string_view id, const addressee& to, time_point now);
  /// The question has been answered or withdrawn. Returns whom it had gone to.
  std::optional<addressee> on_settled(std::string_view id);
  /// The server has forgotten its questions.
  void on_greeting() { questions_.clear(); }
  [[nodiscard]] std::size_t open_questions() const { return questions_.size(); }

  [[nodiscard]] bool waits_for_user(std::uint64_t call) const;

  void on_task(std::string id, const start_call& creator);
  /// Whether a call names a task that the server last gave to another principal. Servers that
  /// number their tasks use the same ids again after a restart.
  [[nodiscard]] bool names_foreign_task(const start_call& order) const;

  void on_session_left(const session_handle& session);

  /// Whether the server may still be working on a call that was cancelled.
  [[nodiscard]] bool awaits_echo(time_point now) const {
    return !withdrawals_.empty() && now < withdrawals_.back().heard_until;
  }

  /// `stream` is the call on whose HTTP stream the message came, or 0.
  [[nodiscard]] std::optional<addressee> find(const rpc_message& message, std::uint64_t stream,
                                              const call_table& calls, time_point now) const;

private:
  struct withdrawal {
    std::uint64_t session = 0;
    time_point heard_until;

    BOOST_DESCRIBE_CLASS(withdrawal, (), (session, heard_until), (), ())
  };

  struct question {
    addressee to;
    time_point asked;

    BOOST_DESCRIBE_CLASS(question, (), (to, asked), (), ())
  };

  struct task_owner {
    std::string principal;
    /// Null once it has left.
    session_handle session;

    BOOST_DESCRIBE_CLASS(task_owner, (), (principal, session), (), ())
  };

  [[nodiscard]] std::vector<std::uint64_t> possible_askers(const call_table& calls,
                                                           time_point now) const;

  /// The legacy session that has made every call so far, if there is one.
  session_handle sole_caller_;
  bool has_had_calls_ = false;
  std::deque<withdrawal> withdrawals_;
  /// By the server's request ids.
  std::map<std::string, question, std::less<>> questions_;
  std::map<std::string, task_owner> task_owners_;
  /// Oldest first.
  std::deque<std::string> tasks_;

  BOOST_DESCRIBE_CLASS(addressees, (), (), (),
                       (sole_caller_, has_had_calls_, withdrawals_, questions_, task_owners_,
                        tasks_))
};

} // namespace fleetgate
