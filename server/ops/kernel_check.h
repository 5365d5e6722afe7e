#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ops/context.h"

namespace clserve::ops {

// What is wrong on this device with the kernels called `name`: nothing where they build, launch and give a
// known answer. Each name is tried once in a process, and a fault is logged. Faults that are not the kernels'
// own are thrown.
const std::optional<std::string>& fault_of(Context& context, const std::string& name,
                                           const std::function<bool()>& gives_known_answer);

}  // namespace clserve::ops
