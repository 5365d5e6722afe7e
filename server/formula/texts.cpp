#include "formula/texts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/text.h"
#include "formula/budget.h"

namespace clserve::formula {
namespace {

// Latin, Greek and Cyrillic.
char32_t small_letter(char32_t c) {
  const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  if (within('A', 'Z') || (within(0xC0, 0xDE) && c != 0xD7) || within(0x391, 0x3AB) || within(0x410, 0x42F)) {
    return c + 0x20;
  }
  if (within(0x400, 0x40F)) return c + 0x50;
  if (within(0x100, 0x12F) || within(0x132, 0x137) || within(0x14A, 0x177) || within(0x218, 0x21B) ||
      within(0x490, 0x4BF) || within(0x1E00, 0x1E95) || within(0x1EA0, 0x1EFF)) {
    return c | 1U;
  }
  if (within(0x139, 0x148) || within(0x179, 0x17E)) return c + (c & 1U);
  if (c == 0x178) return 0xFF;
  return c == 0x3C2 ? 0x3C3 : c;
}

// A byte that is not UTF-8 stands for itself.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
  if (length > text.size()) length = 1;
  char32_t c = length == 1 ? lead : lead & (0xFFU >> (length + 1));
  for (std::size_t i = 1; i < length; ++i) c = c << 6U | (static_cast<unsigned char>(text[i]) & 0x3FU);
  text.remove_prefix(length);
  return c;
}

}  // namespace

std::u32string fold_case(std::string_view text) {
  spend_steps(5 * text.size());
  std::u32string folded;
  while (!text.empty()) folded += small_letter(take_character(text));
  return folded;
}

std::string name_key(std::string_view name) {
  std::string key;
  for (const char32_t c : fold_case(name)) {
    const unsigned more = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    key += static_cast<char>(more == 0 ? c : (0xFF80U >> more) | (c >> (6 * more)));
    for (unsigned i = more; i-- > 0;) key += static_cast<char>(0x80U | ((c >> (6 * i)) & 0x3FU));
  }
  return key;
}

double Texts::box(const Scalar& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return std::isfinite(*number) ? *number + 0.0 : boxed(ExcelError::num);
  }
  if (const auto* truth = std::get_if<bool>(&value)) return boxed(Tag::logical, *truth ? 1 : 0);
  if (const auto* text = std::get_if<std::string>(&value)) return box_text(*text);
  if (const auto* error = std::get_if<ExcelError>(&value)) return boxed(*error);
  return boxed(Tag::blank);
}

std::uint32_t Texts::position_of(std::string_view text) {
  spend_steps(50 + text.size());
  const auto [found, is_new] = positions_.try_emplace(std::string(text), entries_.size());
  if (!is_new) return found->second;
  spend_memory(2 * sizeof(Entry) + (2 + sizeof(char32_t)) * text.size());
  const std::optional<double> number = number_in_text(text, dates_from_1904_);
  // As a criterion it asks for what it would be if typed into a cell.
  double operand = boxed(Tag::text, found->second);
  if (number) operand = *number;
  if (const auto error = parse_error(text)) operand = boxed(*error);
  const std::u32string folded = fold_case(text);
  if (folded == U"true" || folded == U"false") operand = boxed(Tag::logical, folded == U"true" ? 1 : 0);
  entries_.push_back({.text = std::string(text),
                      .folded = folded,
                      .number = number.value_or(boxed(ExcelError::value)),
                      .operand = operand,
                      .is_pattern = text.find_first_of("*?~") != std::string_view::npos});
  return found->second;
}

double Texts::box_text(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, Comparison>, 6> kPrefixes = {{{"<>", Comparison::unequal},
                                                                                 {"<=", Comparison::at_most},
                                                                                 {">=", Comparison::at_least},
                                                                                 {"<", Comparison::less},
                                                                                 {">", Comparison::greater},
                                                                                 {"=", Comparison::equal}}};
  const std::uint32_t position = position_of(text);
  for (const auto& [prefix, comparison] : kPrefixes) {
    if (!text.starts_with(prefix)) continue;
    const std::string_view rest = text.substr(prefix.size());
    const std::uint32_t rest_position = position_of(rest);
    // After a second sign the rest is plain text, whatever that text would ask for by itself.
    const bool signed_again = rest.find_first_of("<=>") == 0;
    entries_[position].comparison = comparison;
    entries_[position].operand = rest.empty()   ? boxed(Tag::blank)
                                 : signed_again ? boxed(Tag::text, rest_position)
                                                : entries_[rest_position].operand;
    break;
  }
  return boxed(Tag::text, position);
}

const Texts::Entry& Texts::entry(double text) const {
  spend_steps(2);
  return entries_.at(payload_of(text));
}

Scalar Texts::unbox(double value) const {
  if (std::isfinite(value)) return value + 0.0;
  if (has_tag(value, Tag::text)) return entry(value).text;
  if (has_tag(value, Tag::logical)) return payload_of(value) != 0;
  if (has_tag(value, Tag::blank)) return {};
  return has_tag(value, Tag::error) ? static_cast<ExcelError>(payload_of(value)) : ExcelError::num;
}

void Texts::append_facts(std::vector<std::uint64_t>& data) const {
  std::vector<std::size_t> sorted(entries_.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, {}, [&](std::size_t i) -> const auto& { return entries_[i].folded; });
  std::vector<std::uint64_t> ranks(entries_.size());
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const bool differs = entries_[sorted[i]].folded != entries_[sorted[i - 1]].folded;
    ranks[sorted[i]] = ranks[sorted[i - 1]] + (differs ? 1 : 0);
  }

  constexpr std::size_t kFacts = 7;
  std::uint64_t characters = data.size() + kFacts * entries_.size();
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& text = entries_[i];
    const std::array<std::uint64_t, kFacts> facts = {std::bit_cast<std::uint64_t>(text.number),
                                                     ranks[i],
                                                     text.folded.size(),
                                                     text.is_pattern ? 1U : 0U,
                                                     characters,
                                                     static_cast<std::uint64_t>(text.comparison),
                                                     std::bit_cast<std::uint64_t>(text.operand)};
    data.insert(data.end(), facts.begin(), facts.end());
    characters += text.folded.size();
  }
  if (std::ranges::none_of(entries_, &Entry::is_pattern)) return;
  spend_memory(2 * (characters - data.size()) * sizeof(std::uint64_t));
  for (const Entry& text : entries_) data.insert(data.end(), text.folded.begin(), text.folded.end());
}

}  // namespace clserve::formula
