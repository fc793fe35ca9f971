#include "api/internal/guard.h"

#include <filesystem>
#include <new>
#include <stdexcept>

#include "core/limits.h"

namespace onnxferry {

absl::Status Guard(const std::function<void()>& work) {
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

Report GuardReport(const std::function<void(Report&)>& fill) {
  Report report;
  const absl::Status thrown = Guard([&] { fill(report); });
  report.status.Update(thrown);
  return report;
}

absl::StatusOr<Report> ValueIfOk(Report report) {
  if (!report.status.ok()) return report.status;
  return report;
}

}  // namespace onnxferry
