#include "formula/call.h"

#include <algorithm>

#include "core/text.h"
#include "formula/lowering.h"
#include "formula/structured.h"

namespace clserve::formula {
namespace {

bool holds_call(const Expression& expression, const Function& function) {
  spend_steps(10);
  const auto* call = expression.as<Expression::Application>();
  return (call != nullptr && call->function == &function) ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& part) { return holds_call(part, function); });
}

}  // namespace

std::size_t Call::size() const {
  return expression_.operands.size();
}

Operand Call::argument(std::size_t index) {
  return lowering_.lower_argument(expression_, index, lowering_.frame_.context);
}

std::optional<std::pair<std::string, Operand>> Call::prefixed_argument(std::size_t index) {
  if (index >= size()) return std::nullopt;
  const std::vector<Expression>& parts = expression_.operands[index].operands;
  if (parts.size() != 2 || parts[1].joined_by != &function_named("_CONCATENATE")) return std::nullopt;
  const auto* prefix = std::get_if<std::string>(parts[0].as<Scalar>());
  if (prefix == nullptr) return std::nullopt;
  const bool in_array = lowering_.frame_.context == Context::arrays;
  return std::pair(*prefix, lowering_.lower(parts[1], in_array ? Context::arrays : Context::single));
}

Operand Call::apply(std::string_view function, std::vector<Operand> arguments) {
  if (function == "_CONCATENATE")
    return lowering_.concatenate(arguments.at(0), arguments.at(1), expression_.at);
  return lowering_.apply(function_named(function), std::move(arguments));
}

Operand Call::apply_with_defaults() {
  std::vector<Operand> arguments;
  arguments.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) arguments.push_back(argument(i));
  return lowering_.apply(*expression_.as<Expression::Application>()->function, std::move(arguments));
}

ArrayPtr Call::array(const Operand& operand) {
  return lowering_.array_of(operand);
}

Term Call::term(const Operand& operand) {
  if (!operand.is_single()) {
    refuse(cat("It needs a single value where it is given ", operand.rows(), " by ", operand.columns(), "."));
  }
  return lowering_.term_of(operand);
}

Scalar Call::constant(const Operand& operand, std::string_view what) {
  const Term known = term(operand);
  if (!known.is_constant()) refuse(cat(what, " must not depend on a draw or an input."));
  return texts().unbox(known.value);
}

Term Call::term_of(const Scalar& value) {
  return Term::of(texts().box(value));
}

Texts& Call::texts() {
  return lowering_.texts_;
}

Term Call::draw() {
  return lowering_.draws.next();
}

Term Call::draw_once() {
  lowering_.frame_.drew_once_for_all = true;
  return draw();
}

bool Call::lies_in(const Reference& reference) const {
  return reference.sheet == lowering_.frame_.place.sheet && reference.cells.contains(lowering_.frame_.at);
}

Rectangle Call::room_around(const Reference& reference) const {
  return lowering_.book_.cells.room_around(reference);
}

Reference Call::formula_cells() const {
  const Lowering::Frame& frame = lowering_.frame_;
  const Position at = frame.place.sheet == Cells::kHidden ? Position{} : frame.at;
  return lowering_.book_.cells.array_from({frame.place.sheet, frame.at})
      .value_or(Reference{frame.sheet, {at, at}});
}

Operand Call::spilled_from(const Reference& cell) {
  const auto found = lowering_.book_.cells.array_from({cell.sheet, cell.cells.first});
  return found ? Operand(*found) : Term::of(boxed(ExcelError::ref));
}

Operand Call::intersected(const Reference& reference) const {
  return lowering_.intersected(reference);
}

std::optional<Reference> Call::reference_in(std::string_view text) {
  const FormulaPtr formula = make_formula(std::string(text), {}, Formula::Kind::dynamic);
  const Expression* written = formula->expression.get();
  if (written == nullptr || text.starts_with('=')) return std::nullopt;
  if (const auto* cells = written->as<Expression::Cells>()) {
    const auto sheet =
        cells->sheet.empty() ? lowering_.frame_.sheet : lowering_.book_.cells.find_sheet(cells->sheet);
    return sheet ? std::optional(Reference{*sheet, cells->seen_from({}, {})}) : std::nullopt;
  }
  if (const auto* name = written->as<Expression::Name>(); name != nullptr && name->sheet.empty()) {
    const Book::Meaning* meaning = lowering_.book_.find_name(lowering_.frame_.sheet, name->name);
    if (meaning != nullptr && !meaning->cells) return std::nullopt;
    if (meaning == nullptr && find_table(lowering_.book_, name->name) == nullptr) return std::nullopt;
  } else if (name == nullptr && written->as<Expression::TablePart>() == nullptr) {
    return std::nullopt;
  }
  const Operand result = lowering_.lower(*written, Context::arrays);
  return result.reference() != nullptr ? std::optional(*result.reference()) : std::nullopt;
}

bool Call::hides_a_row(const Reference& reference) const {
  const Workbook* workbook = lowering_.book_.workbook();
  if (workbook == nullptr || reference.sheet == Cells::kHidden) return false;
  const auto& hidden = workbook->sheets.at(reference.sheet - Cells::kFirstSheet).hidden_rows;
  const auto next = hidden.lower_bound(reference.cells.first.row);
  return next != hidden.end() && *next <= reference.cells.last.row;
}

bool Call::cell_calls(std::size_t sheet, Position position, std::string_view function) {
  const Formula* formula = lowering_.book_.cells.source({sheet, position}).formula;
  return formula != nullptr && formula->expression &&
         holds_call(*formula->expression, function_named(function));
}

void Call::bind(std::size_t index, Operand value) {
  const Expression& written = expression_.operands.at(index);
  const auto* name = written.as<Expression::Name>();
  if (name == nullptr)
    lowering_.refuse(written.at, "A name should stand here, and not one like a cell's address.");
  lowering_.frame_.bindings.emplace_back(name_key(name->name), std::move(value));
}

void Call::refuse(const std::string& reason) const {
  lowering_.refuse(expression_.at, reason);
}

}  // namespace clserve::formula
