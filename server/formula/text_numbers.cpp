#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "core/text.h"
#include "formula/scanner.h"
#include "formula/texts.h"

namespace clserve::formula {
namespace {

// Whether `text` starts like `form`, in which 0 stands for any digit.
bool has_form(std::string_view text, std::string_view form) {
  return text.size() >= form.size() &&
         std::ranges::equal(text.substr(0, form.size()), form, [](char c, char wanted) {
           return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
         });
}

unsigned digits_at(std::string_view text, std::size_t at, std::size_t count) {
  return static_cast<unsigned>(parse_count(text.substr(at, count)).value_or(0));
}

// As databases and strftime write it.
bool is_zone(std::string_view text) {
  constexpr std::array<std::string_view, 7> kForms = {"Z",     "+00",    "-00",   "+0000",
                                                      "-0000", "+00:00", "-00:00"};
  return std::ranges::any_of(
      kForms, [&](std::string_view form) { return text.size() == form.size() && has_form(text, form); });
}

// "12:30", "12:30:15.25". A zone is dropped: cells have none, and the time stays as it is written.
std::optional<double> part_of_day(std::string_view text) {
  if (!has_form(text, "00:00")) return std::nullopt;
  const unsigned hours = digits_at(text, 0, 2);
  const unsigned minutes = digits_at(text, 3, 2);
  Scanner scanner(text.substr(5));
  const double seconds = scanner.take(":") ? scanner.number().value_or(60) : 0;
  const std::string_view zone = text.substr(5 + scanner.at());
  if (hours > 23 || minutes > 59 || seconds >= 60 || !(zone.empty() || is_zone(zone))) return std::nullopt;
  return (hours * 3600 + minutes * 60 + seconds) / 86'400;
}

// Also "1:23" and "1:23:45 PM".
std::optional<double> clock_time(std::string_view text) {
  if (!has_form(text, "0:0") && !has_form(text, "00:0")) return std::nullopt;
  if (text.find_first_of("+-") != std::string_view::npos) return std::nullopt;  // "09:00-17:00" is no time
  std::string time = cat(text[1] == ':' ? "0" : "", to_lower(text));
  const bool is_afternoon = time.ends_with(" pm");
  if (!is_afternoon && !time.ends_with(" am")) return part_of_day(time);
  const unsigned hours = digits_at(time, 0, 2);
  if (hours > 12) return std::nullopt;
  const unsigned of_24 = hours % 12 + (is_afternoon ? 12 : 0);
  return part_of_day(cat(of_24 / 10, of_24 % 10, time.substr(2, time.size() - 5)));
}

}  // namespace

std::optional<double> iso_date_serial(std::string_view text, bool dates_from_1904) {
  namespace chrono = std::chrono;
  if (!has_form(text, "0000-00-00")) return std::nullopt;
  const chrono::year_month_day date{chrono::year(static_cast<int>(digits_at(text, 0, 4))),
                                    chrono::month(digits_at(text, 5, 2)), chrono::day(digits_at(text, 8, 2))};
  if (!date.ok() || date.year() < chrono::year(1900)) return std::nullopt;
  constexpr double kSerialOf1970 = 25'569;
  double serial = static_cast<double>(chrono::sys_days(date).time_since_epoch().count()) + kSerialOf1970;
  constexpr double kSerialOf1904 = 1462;
  if (dates_from_1904) {
    serial -= kSerialOf1904;
  } else if (serial <= 60) {
    serial -= 1;  // Excel counts a 29 February 1900
  }
  if (text.size() == 10) return serial;
  const auto time = text[10] == 'T' || text[10] == ' ' ? part_of_day(text.substr(11)) : std::nullopt;
  return time ? std::optional(serial + *time) : std::nullopt;
}

std::optional<double> number_in_text(std::string_view text, bool dates_from_1904) {
  const bool may_be_date = !text.starts_with(' ');
  text = trim(text);
  if (const auto serial = iso_date_serial(text, dates_from_1904); serial && may_be_date)
    return *serial >= 0 ? serial : std::nullopt;
  if (const auto time = clock_time(text)) return time;
  Scanner scanner(text);
  const bool negative = !scanner.take("+") && scanner.take("-");
  std::optional<double> number = scanner.number();
  if (!number || !std::isfinite(*number)) return std::nullopt;
  scanner.skip_spaces();
  if (scanner.take("%")) *number /= 100;
  return scanner.at_end() ? std::optional((negative ? -*number : *number) + 0.0) : std::nullopt;
}

std::string display_text(const Scalar& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (std::holds_alternative<std::monostate>(value)) return "";
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return scalar_text(value);

  std::array<char, 32> buffer{};
  char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), std::abs(*number),
                                  std::chars_format::scientific, 14)
                        .ptr;
  const std::string scientific(buffer.data(), end);  // d.dddddddddddddde+XX
  const int exponent = std::stoi(scientific.substr(17));
  std::string digits = scientific.substr(0, 1) + scientific.substr(2, 14);
  digits.erase(std::max<std::size_t>(digits.find_last_not_of('0') + 1, 1));
  const std::string_view sign = *number < 0 ? "-" : "";
  // Excel writes a number out while that takes at most 20 characters.
  constexpr int kLongest = 20;
  if (exponent >= kLongest || 1 - exponent + static_cast<int>(digits.size()) > kLongest) {
    if (digits.size() > 1) digits.insert(1, ".");
    return cat(sign, digits, "E", scientific.substr(17));
  }
  if (exponent < 0) return cat(sign, "0.", std::string(static_cast<std::size_t>(-exponent - 1), '0'), digits);
  const auto whole = static_cast<std::size_t>(exponent) + 1;
  if (digits.size() > whole) return cat(sign, digits.insert(whole, "."));
  return cat(sign, digits, std::string(whole - digits.size(), '0'));
}

}  // namespace clserve::formula
