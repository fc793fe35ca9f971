#pragma once

// Where exceptions end and statuses begin.

#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "api/report.h"

namespace onnxferry {

// Thrown when the caller's progress function asks to stop.
struct Cancelled : std::exception {};

// Runs `work`, watching the files that it maps, and turns whatever it throws into a status whose
// message is one printable line.
absl::Status Guard(const std::function<void()>& work);

template <typename T>
absl::StatusOr<T> GuardValue(const std::function<T()>& work) {
  std::optional<T> value;
  if (absl::Status status = Guard([&] { value = work(); }); !status.ok()) return status;
  return std::move(*value);
}

// The report as `fill` leaves it, whether or not that throws.
Report GuardReport(const std::function<void(Report&)>& fill);

absl::StatusOr<Report> ValueIfOk(Report report);

}  // namespace onnxferry
