#include "api/internal/guard.h"

#include <filesystem>
#include <new>
#include <stdexcept>

#include "api/render/printable.h"
#include "core/file_watch.h"
#include "core/limits.h"

namespace onnxferry {
namespace {

absl::Status StatusOf(const std::function<void()>& work) {
  try {
    work();
    return absl::OkStatus();
  } catch (const Error& error) {
    return {error.kind() == Error::Kind::kBadInput ? kBadInput : kUnsupported, error.what()};
  } catch (const PastLimit& error) {
    return {kBadInput, error.what()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {kBadInput, absl::StrCat(error.path1().string(), ": ", error.code().message())};
  } catch (const Cancelled&) {
    return absl::CancelledError("cancelled");
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory; smaller input shapes need less");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("unexpected error: ", error.what()));
  } catch (...) {
    return absl::UnknownError("a callback threw something that is no exception");
  }
}

}  // namespace

absl::Status Guard(const std::function<void()>& work) {
  const absl::Status status = StatusOf([&] { WatchingFiles(work); });
  return {status.code(), render::Printable(std::string(status.message()))};
}

Report GuardReport(const std::function<void(Report&)>& fill) {
  Report report;
  const absl::Status thrown = Guard([&] { fill(report); });
  if (!thrown.ok()) report.status = thrown;  // A changed file explains any other failure.
  return report;
}

absl::StatusOr<Report> ValueIfOk(Report report) {
  if (!report.status.ok()) return report.status;
  return report;
}

}  // namespace onnxferry
