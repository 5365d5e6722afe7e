#include "opencl/signature.h"

#include <algorithm>

#include "core/error.h"
#include "opencl/compiler.h"
#include "opencl/types.h"

namespace clserve::opencl {
namespace {

constexpr std::string_view kArgumentInfoOption = " -cl-kernel-arg-info";

// PoCL renames OpenCL's built-in functions with macros, which also hit a kernel or argument called `step`.
constexpr std::string_view kPoclPrefix = "_cl_";

std::string as_written(const std::string& name) {
  return name.starts_with(kPoclPrefix) ? name.substr(kPoclPrefix.size()) : name;
}

AddressSpace address_space(cl_kernel_arg_address_qualifier qualifier) {
  switch (qualifier) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return AddressSpace::global;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return AddressSpace::constant;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return AddressSpace::local;
    default: return AddressSpace::private_;
  }
}

KernelParameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  KernelParameter parameter;
  parameter.name = as_written(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
  parameter.type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  parameter.address_space = address_space(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index));
  parameter.is_const =
      parameter.address_space == AddressSpace::constant ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  return parameter;
}

KernelSignature read_signature(const Device& device, const cl::Program& program, const std::string& name) {
  const cl::Kernel kernel(program, name.c_str());
  KernelSignature signature{.name = as_written(name)};
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  for (cl_uint index = 0; index < count; ++index)
    signature.parameters.push_back(read_parameter(kernel, index));
  signature.local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.handle);
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.handle);
  if (required[0] != 0) signature.required_group_size.assign(required.begin(), required.end());
  return signature;
}

// Empty for images and pipes, which lie in global memory without being pointers, and for samplers.
std::string element_type(const KernelParameter& parameter) {
  const std::string& type = parameter.type;
  if (parameter.address_space == AddressSpace::private_) return type == "sampler_t" ? "" : type;
  return type.ends_with('*') ? std::string(trim(std::string_view(type).substr(0, type.size() - 1))) : "";
}

// The program once more, with argument info, for which each kernel without arguments is lent one.
cl::Program padded_program(const Device& device, const std::set<std::string>& bare_kernels,
                           const std::string& source, const std::string& options) {
  std::string padding;
  for (const std::string& name : bare_kernels)
    padding += cat("#define ", name, "(none) ", name, "(int clserve_unused)\n");
  return compile(device, padding + source, cat(options, kArgumentInfoOption));
}

}  // namespace

Compiled compile_for_signatures(const Device& device, const std::string& source, const std::string& options) {
  try {
    return {compile(device, source, cat(options, kArgumentInfoOption))};
  } catch (const Error& error) {
    // Asked for argument info, NVIDIA writes invalid assembly for a kernel that has no arguments.
    if (std::string_view(error.what()).find("ptxas") == std::string_view::npos) throw;
  }
  return {compile(device, source, options), false};
}

cl::Kernel create_kernel(const cl::Program& program, const std::string& name) {
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  const std::string renamed = cat(kPoclPrefix, name);
  return {program, (std::ranges::count(split(names, ';'), renamed) > 0 ? renamed : name).c_str()};
}

std::vector<KernelSignature> read_signatures(const Device& device, const Compiled& compiled,
                                             const std::string& source, const std::string& options) {
  std::vector<KernelSignature> kernels;
  if (compiled.program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return kernels;
  const std::string list = compiled.program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::vector<std::string> names;
  std::set<std::string> bare;
  for (const std::string_view name : split(list, ';')) {
    if (name.empty()) continue;
    const cl::Kernel kernel(compiled.program, names.emplace_back(name).c_str());
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() == 0) bare.emplace(name);
  }
  const bool needs_padding = !compiled.has_argument_info && bare.size() < names.size();
  const cl::Program informative =
      needs_padding ? padded_program(device, bare, source, options) : compiled.program;
  std::set<std::string> types;
  for (const std::string& name : names) {
    kernels.push_back(read_signature(device, bare.contains(name) ? compiled.program : informative, name));
    for (const KernelParameter& parameter : kernels.back().parameters) types.insert(element_type(parameter));
  }
  types.erase("");

  const std::map<std::string, Layout> layouts = resolve_types(device, types, source, options);
  for (KernelSignature& kernel : kernels) {
    for (KernelParameter& parameter : kernel.parameters) {
      const auto found = layouts.find(element_type(parameter));
      if (found == layouts.end()) continue;
      parameter.dtype = found->second.dtype;
      parameter.lanes = found->second.lanes;
      parameter.size = found->second.size;
      parameter.is_struct = found->second.is_struct;
    }
  }
  return kernels;
}

}  // namespace clserve::opencl
