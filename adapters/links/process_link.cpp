#include "adapters/links/process_link.hpp"

#include "adapters/io/backlog.hpp"
#include "adapters/io/line_splitter.hpp"
#include "adapters/links/launch_plan.hpp"
#include "adapters/links/server_text.hpp"
#include "adapters/links/text_queue.hpp"
#include "adapters/system/keeper.hpp"
#include "adapters/system/reaper.hpp"
#include "messages/actor.hpp"
#include "messages/redactor.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

/// A process's three pipes. It always drains both outputs, so that the server never stalls on one.
class process_link : public actor<process_link, link_handle> {
public:
  process_link(birth origin, io_context& io, open_link order, kept_process kept,
               const std::vector<secret>& secrets)
    : actor(origin), child_(std::move(order.child)), server_(order.server->id),
      redact_(order.server->entry.how, secrets), process_id_(kept.process.id),
      keeper_(open_pipe(io, std::move(kept.reports))),
      orders_(open_pipe(io, std::move(kept.orders))),
      input_(open_pipe(io, std::move(kept.process.input))),
      output_(open_pipe(io, std::move(kept.process.output))),
      errors_(open_pipe(io, std::move(kept.process.errors))), large_texts_(io) {}

  void on(start_up /*order*/) {
    tell(child_, link_opened{self(), process_id_});
    output_->read([this, alive = self()](std::string_view data) { on_output(data); },
                  [this, alive = self()](const std::string&) { on_output_end(); });
    errors_->read([this, alive = self()](std::string_view data) { on_errors(data); },
                  [this, alive = self()](const std::string&) { on_errors_end(); });
    keeper_->read([this, alive = self()](std::string_view data) { on_ending(data); },
                  [this, alive = self()](const std::string&) { on_tree_gone(); });
  }

  void on(const to_server& order) {
    if (!child_)
      return;
    const auto unread = input_->backlog();
    const bool is_clogged = unread + order.text.size() > limits::connection_backlog_bytes ||
                            (unread > limits::small_message_bytes &&
                             backlog_account::total() > limits::node_backlog_bytes / 2);
    if (is_clogged || is_stopping_)
      return tell(child_, transfer_failed{order.transfer, transfer_fault::broken,
                                          is_clogged ? clogged() : closing()});
    input_->output() << order.text << "\n";
    if (!order.is_request)
      tell(child_, transfer_accepted{order.transfer});
  }

  /// One write for all the messages of a turn.
  void on_idle() { input_->flush(); }

  void on(const open_server_stream& order) {
    if (child_)
      tell(child_, transfer_accepted{order.transfer});
  }

  /// A pipe has no exchanges to end.
  void on(abort_transfer /*order*/) {}

  void on(close_link /*order*/) {
    awaits_tree_ = true;
    stop(keeper::stop_after_grace);
  }

  void on(wake_up /*notice*/) { finish_if_done(); }

  void recover(const failure& problem) {
    cause_ = "was ended: " + problem.message;
    stop(keeper::stop_now);
  }

private:
  static failure clogged() { return {failure_code::child_busy, "is not reading its input", true}; }
  static failure closing() { return {failure_code::child_unavailable, "is exiting", true}; }

  void on_output(std::string_view data) {
    output_lines_.feed(data, [this](std::optional<std::string> line) {
      if (line)
        return on_line(std::move(*line));
      // Whose answer it was cannot be known, so all calls must fail.
      cause_ = oversized_message();
      stop(keeper::stop_now);
    });
    send_log();
  }

  void on_line(std::string line) {
    if (!line.starts_with('{') && line.find(R"("jsonrpc")") == std::string::npos)
      return log("stdout: " + line);
    const auto opening = line.size() <= limits::log_line_bytes ? line : "";
    if (!large_texts_.must_take(line))
      return for_each_message(std::move(line),
                              [&](const parsed_message& message) { on_message(message, opening); });
    output_->pause();
    large_texts_.add(std::move(line), [this, alive = self(), opening](const auto& message) {
      on_message(message, opening);
    });
    large_texts_.when_empty([this] {
      send_log();
      output_->resume();
      // What it wrote after that text gets its time too.
      exited_at_ = std::max(exited_at_, now());
      finish_if_done();
    });
  }

  void on_message(const parsed_message& message, std::string_view opening) {
    if (!pass_on(child_, message))
      log(fmt::format("stdout: {} ({})", opening, message.error().reason));
  }

  void on_errors(std::string_view data) {
    error_lines_.feed(data, [this](std::optional<std::string> line) {
      log(std::move(line).value_or("(a line too long to keep)"));
    });
    send_log();
  }

  void log(std::string line) { unsent_log_.push_back(std::move(line)); }

  /// Only the end of a flood would stay in the log, so only that is made printable.
  void send_log() {
    if (unsent_log_.empty())
      return;
    auto first = unsent_log_.end();
    for (std::size_t kept = 0; first != unsent_log_.begin() && kept < limits::server_log_bytes;)
      kept += (--first)->size() + 1;
    server_logged logged{server_};
    for (; first != unsent_log_.end(); ++first)
      logged.lines.push_back(printable(redact_(std::move(*first)), limits::log_line_bytes));
    unsent_log_ = {};
    tell(child_, std::move(logged));
  }

  void on_output_end() {
    on_output("\n");
    output_ended_ = true;
    stop(keeper::stop_after_grace);
    finish_if_done();
  }

  void on_errors_end() {
    on_errors("\n");
    errors_ended_ = true;
    finish_if_done();
  }

  void on_ending(std::string_view line) {
    if (cause_.empty())
      cause_ = line.substr(0, line.find('\n'));
    is_stopping_ = true;
    exited_at_ = now();
    finish_if_done();
  }

  void on_tree_gone() {
    tree_gone_ = true;
    if (exited_at_ == never) {
      kill_group(process_id_);
      return on_ending("was ended, as its keeper was killed");
    }
    finish_if_done();
  }

  void stop(std::string_view order) {
    is_stopping_ = true;
    input_->finish();
    orders_->output() << order;
    orders_->flush();
  }

  /// Waits for the ends of the pipes, so that a last answer or a last word is not lost; but not for
  /// long, since what a launcher leaves behind may hold them.
  void finish_if_done() {
    if (!child_ || exited_at_ == never || (awaits_tree_ && !tree_gone_) || !large_texts_.is_empty())
      return;
    if (const auto due = exited_at_ + limits::last_output_wait;
        now() < due && !(output_ended_ && errors_ended_))
      return wake_by(due);
    for (const auto& pipe : {keeper_, orders_, input_, output_, errors_})
      pipe->close();
    cancel_wake_up();
    tell(std::exchange(child_, nullptr), link_closed{cause_});
  }

  /// Null once the link has closed.
  child_handle child_;
  std::string server_;
  redactor redact_;
  int process_id_;
  channel_ptr keeper_;
  channel_ptr orders_;
  channel_ptr input_;
  channel_ptr output_;
  channel_ptr errors_;
  text_queue large_texts_;
  line_splitter output_lines_{limits::result_bytes};
  line_splitter error_lines_{limits::server_log_bytes};
  std::vector<std::string> unsent_log_;
  bool is_stopping_ = false;
  /// A link that was asked to close leaves no process behind. After a crash, calls must not wait.
  bool awaits_tree_ = false;
  time_point exited_at_ = never;
  bool tree_gone_ = false;
  bool output_ended_ = false;
  bool errors_ended_ = false;
  std::string cause_;
};

outcome<kept_process> start(const server_entry& entry, const std::string& workspace,
                            const private_files* hidden) {
  auto plan = plan_launch(entry, workspace);
  if (!plan)
    return plan.error();
  if (hidden != nullptr)
    plan->hidden = hidden->locate();
  auto process = start_kept_process(*plan);
  if (process)
    return process;
  return failure{process.error().code,
                 fmt::format(R"("{}": {})", public_target(entry.how), process.error().message)};
}

} // namespace

void open_process_link(loop& home, io_context& io, open_link order,
                       const std::shared_ptr<const private_files>& files,
                       const std::vector<secret>& secrets) {
  const auto started = std::make_shared<outcome<kept_process>>();
  auto work = [started, server = order.server, workspace = order.directory,
               hidden = order.is_confined ? files : nullptr] {
    *started = start(server->entry, workspace, hidden.get());
  };
  offload(io, std::move(work), [&home, &io, started, secrets, order = std::move(order)] {
    if (*started)
      spawn<process_link>(home, io, order, std::move(**started), secrets);
    else
      tell(order.child, link_closed{"could not be started: " + started->error().message});
  });
}

} // namespace fleetgate
