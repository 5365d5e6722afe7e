#include "ops/kernel_check.h"

#include <map>

#include "core/error.h"
#include "os/log.h"

namespace clserve::ops {
namespace {

std::optional<std::string> find_fault(Context& context, const std::function<bool()>& gives_known_answer) {
  try {
    if (gives_known_answer()) return std::nullopt;
    return "it gave a wrong answer to a known problem";
  } catch (const Error& error) {
    if (error.code() != Code::build_failed) throw;
    return cat("it did not build: ", error.what());
  } catch (const cl::Error& error) {
    // A kernel can need more registers than its work-group may have, which shows only at the launch.
    const bool refused = error.err() == CL_INVALID_WORK_GROUP_SIZE || error.err() == CL_OUT_OF_RESOURCES;
    if (!refused) throw;
    context.queue().finish();  // throws again where the device itself is lost
    return cat("the driver refused to launch it, with OpenCL error ", error.err());
  }
}

}  // namespace

const std::optional<std::string>& fault_of(Context& context, const std::string& name,
                                           const std::function<bool()>& gives_known_answer) {
  // A worker has one device, and runs one op at a time.
  static std::map<std::string, std::optional<std::string>> faults;
  auto known = faults.find(name);
  if (known == faults.end()) {
    known = faults.emplace(name, find_fault(context, gives_known_answer)).first;
    if (const auto& fault = known->second)
      os::log(os::LogLevel::warning, cat("Not using ", name, ": ", *fault));
  }
  return known->second;
}

}  // namespace clserve::ops
