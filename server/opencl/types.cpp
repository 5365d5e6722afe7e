#include "opencl/types.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "core/error.h"
#include "opencl/compiler.h"

namespace clserve::opencl {
namespace {

std::optional<Layout> builtin_layout(std::string name) {
  if (name == "void") return Layout{.size = 1};
  if (name.starts_with("unsigned ")) name.replace(0, std::string_view("unsigned ").size(), "u");
  for (const DType dtype : kAllDTypes) {
    for (const std::uint32_t lanes : {1U, 2U, 3U, 4U, 8U, 16U}) {
      if (name != cat(opencl_name(dtype), lanes > 1 ? cat(lanes) : "")) continue;
      return Layout{dtype, lanes, dtype_size(dtype) * (lanes == 3 ? 4 : lanes)};
    }
  }
  return std::nullopt;
}

struct Question {
  // Each also asks for the size.
  enum class About : std::uint8_t { number, kind, size };

  std::string type;
  About about;
};

// Size, stored lanes, the top byte of -1 / 2 in the type, whether it has three lanes, and whether it is known
// to be no struct or union.
using Answer = std::array<cl_ulong, 5>;

// A macro further down the source may have the name of a type.
std::string undefine_name(std::string_view type) {
  const std::string_view name = split(type, ' ').back();
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_in_name) ? cat("#undef ", name, "\n") : "";
}

std::string probe_source(const std::vector<Question>& questions) {
  std::string text = "\n\n__kernel void clserve_probe(__global ulong* clserve_answer) {\n";
  for (const auto& [type, about] : questions) {
    text += cat(undefine_name(type), "clserve_answer[0] = sizeof(", type, ");\n");
    if (about == Question::About::kind) {
      // The classes 12 and 13 are struct and union.
      text += cat("#ifdef __clang__\nclserve_answer[4] = __builtin_classify_type(*(__typeof__(", type,
                  ")*)0) / 2 != 6;\n#endif\n");
    }
    if (about == Question::About::number) {
      text += cat(
          "{ union { ", type, " clserve_value; uchar clserve_bytes[sizeof(", type, ")]; } clserve_u = {(",
          type, ")((", type, ")(-1) / (", type, ")(2))};\n",  //
          "clserve_answer[1] = vec_step(", type, ");\n",      //
          "clserve_answer[2] = clserve_u.clserve_bytes[sizeof(", type, ") / vec_step(", type, ") - 1];\n",
          "#ifdef __clang__\n",  // vec_step says 4 for three lanes, and only clang can tell them apart
          "#define CLSERVE_IS(other) __builtin_types_compatible_p(", type, ", other)\n",
          "clserve_answer[3] = CLSERVE_IS(char3) | CLSERVE_IS(uchar3) | CLSERVE_IS(short3) | "
          "CLSERVE_IS(ushort3) | CLSERVE_IS(int3) | CLSERVE_IS(uint3) | CLSERVE_IS(long3) | "
          "CLSERVE_IS(ulong3) | CLSERVE_IS(float3)\n#ifdef cl_khr_fp64\n| CLSERVE_IS(double3)\n#endif\n;\n"
          "#undef CLSERVE_IS\n#endif\n}\n");
    }
    text += "clserve_answer += 5;\n";
  }
  return text + "}\n";
}

Layout to_layout(std::string_view type, const Answer& answer) {
  const auto [size, stored_lanes, top_byte, three_lanes, no_struct] = answer;
  if (stored_lanes == 0) {
    const bool is_half = type.substr(0, type.find_last_not_of("0123456789") + 1) == "half";
    return {.size = size, .is_struct = no_struct == 0 && !is_half};
  }
  // -1 / 2 is 0 when signed, just under half the range when unsigned, and -0.5 in float or double.
  std::string_view kind = "half";
  if (top_byte == 0x00) kind = "int";
  if (top_byte == 0x7f) kind = "uint";
  if (top_byte == 0xbf) kind = "float";
  for (const DType dtype : kAllDTypes) {
    if (dtype_name(dtype) == cat(kind, 8 * size / stored_lanes)) {
      return {dtype, static_cast<std::uint32_t>(three_lanes != 0 ? 3 : stored_lanes), size};
    }
  }
  return {.size = size};
}

class Prober {
 public:
  Prober(const Device& device, const std::string& source, const std::string& options)
      : device_(device), source_(source), options_(options) {}

  // False where the questions do not compile: one of the types is not a number.
  bool ask(const std::vector<Question>& questions, std::map<std::string, Layout>& layouts) const {
    cl::Program program;
    try {
      program = compile(device_, source_ + probe_source(questions), options_ + " -w");
    } catch (const Error&) {
      return false;
    }
    std::vector<Answer> answers(questions.size());
    const std::size_t bytes = answers.size() * sizeof(Answer);
    const cl::Buffer buffer(device_.context, CL_MEM_COPY_HOST_PTR, bytes, answers.data());
    cl::Kernel kernel(program, "clserve_probe");
    kernel.setArg(0, buffer);
    device_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
    device_.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, answers.data());
    for (std::size_t i = 0; i < questions.size(); ++i)
      layouts[questions[i].type] = to_layout(questions[i].type, answers[i]);
    return true;
  }

 private:
  const Device& device_;
  const std::string& source_;
  const std::string& options_;
};

}  // namespace

std::map<std::string, Layout> resolve_types(const Device& device, const std::set<std::string>& names,
                                            const std::string& source, const std::string& options) {
  using About = Question::About;
  std::map<std::string, Layout> layouts;
  std::vector<Question> questions;
  for (const std::string& name : names) {
    if (const auto layout = builtin_layout(name)) {
      layouts[name] = *layout;
    } else {
      const bool is_struct = name.starts_with("struct ") || name.starts_with("union ");
      questions.push_back({name, is_struct ? About::size : About::number});
    }
  }
  const Prober prober(device, source, options);
  if (questions.empty() || prober.ask(questions, layouts)) return layouts;
  for (const Question& question : questions) {
    if (question.about == About::number) {
      if (questions.size() > 1 && prober.ask({question}, layouts)) continue;
      if (prober.ask({{question.type, About::kind}}, layouts)) continue;
    }
    prober.ask({{question.type, About::size}}, layouts);
  }
  return layouts;
}

}  // namespace clserve::opencl
