#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/dtype.h"

namespace clserve {

struct Program {
  std::string id;  // a hash of the source, the files it includes and the options
  std::string source;
  std::string options;
};

enum class AddressSpace : std::uint8_t { private_, global, constant, local };

struct KernelParameter {
  std::string name;
  std::string type;  // as the source has it: "real4*"
  AddressSpace address_space = AddressSpace::private_;
  bool is_const = false;
  // Of the value, or of what a pointer points to, with typedefs resolved. A struct has a size and no dtype.
  // Images and samplers, which no caller can supply, have neither.
  std::optional<DType> dtype;
  std::uint32_t lanes = 1;
  std::uint64_t size = 0;
  bool is_struct = false;  // or a union. Half and float[3] have no dtype either, yet are numbers

  bool operator==(const KernelParameter&) const = default;
};

struct KernelSignature {
  std::string name;
  std::vector<KernelParameter> parameters;
  // The program passes a const pointer where a plain one is wanted, which compilers only warn of.
  bool drops_const = false;
  // These differ between devices.
  std::uint64_t local_bytes = 0;                   // declared in the kernel's body
  std::vector<std::uint64_t> required_group_size;  // three sizes, or none
};

// What one device's compiler made of a Program.
struct Build {
  std::string log;
  std::vector<KernelSignature> kernels;
};

}  // namespace clserve
