#include "cli/batch.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "cli/job.h"
#include "cli/system/errors.h"

namespace spvlegal::cli {
namespace {

std::vector<std::string> NameOutputs(const CommandLine& line) {
  const std::string emit = line.ValueOf("emit");
  std::string extension = emit.empty() ? "spv" : emit;
  if (emit == "c-header") extension = "h";
  std::vector<std::string> outputs;
  std::map<std::string, std::string> sources;
  for (const std::filesystem::path input : line.inputs) {
    // "blur.comp" and "blur.frag" stay apart.
    const bool replace = input.extension() == ".spv" || input.extension() == ".spvasm";
    outputs.push_back((line.output_folder / (replace ? input.stem() : input.filename())).string() + "." + extension);
    const auto [first, is_new] = sources.try_emplace(outputs.back(), input.string());
    if (!is_new) {
      throw UsageError("`" + first->second + "` and `" + input.string() + "` would both be written to `" +
                       first->first + "`");
    }
  }
  return outputs;
}

class Batch {
 public:
  Batch(const CommandLine& line, Console& console)
      : line_(line), console_(console), outputs_(NameOutputs(line)), done_(outputs_.size()) {}

  // Takes inputs until none is left.
  void Work() {
    for (size_t index = next_++; index < outputs_.size(); index = next_++) {
      Done done;
      done.result =
          RunJob(line_, {line_.inputs[index]}, outputs_[index], [&](std::string_view text) { done.trace += text; });
      Record(index, std::move(done));
    }
  }

  api::Status Finish() {
    console_.Summarize(std::to_string(outputs_.size() - failed_) + " legalized, " + std::to_string(failed_) +
                       " failed");
    return worst_;
  }

 private:
  struct Done {
    JobResult result;
    std::string trace;
  };

  void Record(size_t index, Done done) {
    const std::scoped_lock lock(mutex_);
    failed_ += done.result.status != api::Status::kDone;
    worst_ = std::max(worst_, done.result.status);
    done_[index] = std::move(done);
    for (; reported_ < done_.size(); ++reported_) {
      const std::optional<Done> next = std::exchange(done_[reported_], std::nullopt);
      if (!next) break;
      Console::Print(next->trace);
      console_.Report(next->result.diagnostics);
    }
    console_.ShowProgress(std::to_string(++finished_) + "/" + std::to_string(done_.size()) + " modules, " +
                          std::to_string(failed_) + " failed");
  }

  const CommandLine& line_;
  Console& console_;
  const std::vector<std::string> outputs_;
  std::atomic<size_t> next_ = 0;

  std::mutex mutex_;  // For the console and everything below.
  std::vector<std::optional<Done>> done_;
  size_t finished_ = 0;
  size_t reported_ = 0;
  size_t failed_ = 0;
  api::Status worst_ = api::Status::kDone;
};

}  // namespace

api::Status RunBatch(const CommandLine& line, Console& console) {
  Batch batch(line, console);
  std::error_code error;
  if (std::filesystem::create_directories(line.output_folder, error); error) {
    console.Report(api::Diagnostics::FileError(line.output_folder, "cannot create the folder: " + error.message()));
    return api::Status::kRefused;
  }
  const size_t threads =
      std::min<size_t>(line.jobs ? line.jobs : std::thread::hardware_concurrency(), line.inputs.size());
  std::vector<std::future<void>> workers;
  // A worker that the system has no thread for runs late, in get(), and finds nothing left to do.
  for (size_t count = 1; count < threads; ++count) workers.push_back(std::async(&Batch::Work, &batch));
  batch.Work();
  for (std::future<void>& worker : workers) worker.get();
  return batch.Finish();
}

}  // namespace spvlegal::cli
