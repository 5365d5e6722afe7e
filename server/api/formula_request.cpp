#include "api/formula_request.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "api/job_request.h"
#include "core/error.h"
#include "formats/json_cells.h"
#include "formats/json_value.h"
#include "formula/bounds.h"
#include "formula/budget.h"
#include "ops/formula.h"
#include "service/formula_job.h"

namespace clserve::api {
namespace {

using formats::JsonNode;
using formula::Scalar;

constexpr const char* kFormulaOutput = "out";

// Runs `read`, and blames what it throws on the key.
template <typename Read>
void for_key(std::string_view field, const std::string& key, Read read) {
  if (key.empty())
    fail(Code::bad_argument, "A key in '", field, "' is empty. Use an address, a range or a name.");
  try {
    read();
  } catch (const Error& error) {
    throw Error(error.code(), cat(quote(key), " in '", field, "': ", error.what()), {{"argument", key}});
  }
}

formula::Entry read_entry(const std::string& key, const JsonNode& node) {
  const formats::Cells cells = formats::read_cells(node);
  const Shape& shape = cells.shape;
  if (shape.size() > 2)
    fail(Code::bad_argument, "It has the shape ", shape_text(shape), ". Cells have rows and columns only.");
  const std::uint64_t count = element_count(shape);
  if (count == 0) fail(Code::bad_argument, "The list is empty. Write null for an empty cell.");
  if (count > formula::kMostCells) {
    fail(Code::too_large, "It has ", count, " values, and a model holds ", formula::kMostCells,
         " cells. No flag raises that. Values for each case go in 'args'.");
  }
  formula::Entry entry{.key = key,
                       .columns = shape.size() == 2 ? static_cast<std::int32_t>(shape.back()) : 1,
                       .flat = shape.size() < 2};
  formula::spend_memory(count * sizeof(Scalar));
  entry.values.reserve(count);
  cells.each([&entry](Scalar& cell) { entry.values.push_back(std::move(cell)); });
  return entry;
}

std::vector<formula::Entry> read_entries(const JsonNode& body, std::string_view field) {
  std::vector<formula::Entry> entries;
  const auto object = body.field(field);
  if (!object) return entries;
  for (const auto& member : object->fields())
    for_key(field, member.first, [&] { entries.push_back(read_entry(member.first, member.second)); });
  return entries;
}

std::vector<formula::Correlation> read_correlations(const JsonNode& list) {
  std::vector<formula::Correlation> correlations;
  for (const JsonNode& item : list.items()) {
    const std::vector<JsonNode> parts = item.is_list() ? item.items() : std::vector<JsonNode>{};
    if (parts.size() != 3) {
      fail(Code::bad_request,
           R"('correlations' takes two cells and a coefficient each, as in [["B1", "B2", 0.8]].)");
    }
    correlations.push_back({parts[0].text(), parts[1].text(), parts[2].number()});
  }
  return correlations;
}

void read_date_system(const JsonNode& body, formula::Model& model) {
  const auto stated = body.field("dates_from_1904");
  model.dates_from_1904 = stated && stated->boolean();
  if (!model.workbook) return;
  if (stated && model.dates_from_1904 != model.workbook->dates_from_1904)
    fail(Code::bad_request,
         "'dates_from_1904' contradicts the workbook, which says that itself. Leave it out.");
  model.dates_from_1904 = model.workbook->dates_from_1904;
}

FormulaCall::Reduce read_reduce(const std::string& name) {
  using enum FormulaCall::Reduce;
  static const std::vector<std::string> kNames = {"sum", "mean", "min", "max"};
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    fail(Code::bad_request, "Unknown 'reduce' ", quote(name), ". ", suggest(name, kNames));
  return std::array{sum, mean, min, max}.at(static_cast<std::size_t>(found - kNames.begin()));
}

void read_trials(const JsonNode& body, FormulaRequest& request) {
  constexpr std::uint64_t kMostTrials = std::uint64_t{1} << 53U;
  const auto trials = body.field("trials");
  if (!trials) fail(Code::bad_request, R"(simulate needs 'trials', as in "trials": 100000.)");
  request.trials = trials->whole_number();
  if (request.trials == 0 || request.trials > kMostTrials)
    fail(Code::bad_request, "'trials' is from 1 to 2^53, not ", request.trials, ".");
  std::optional<std::vector<double>> fractions;
  if (const auto percentiles = body.field("percentiles")) {
    fractions.emplace();
    for (const JsonNode& item : one_or_many(*percentiles)) fractions->push_back(item.number());
  }
  const auto bins = body.field("bins");
  request.statistics = ops::checked_statistics(std::move(fractions),
                                               bins ? std::optional(bins->whole_number()) : std::nullopt);
}

// Reads `args`, `table` and `cross`.
class ColumnReader {
 public:
  ColumnReader(const JsonNode& body, JobRequest& job, FormulaRequest& request)
      : job_(job), request_(request) {
    if (!body.field("nulls")) return;
    const std::string nulls = text_field(body, "nulls");
    if (nulls != "error" && nulls != "blank")
      fail(Code::bad_request, "'nulls' is 'error' or 'blank', not ", quote(nulls), ".");
    takes_nulls_ = nulls == "blank";
  }

  void read_object(const JsonNode& object, std::string_view field) {
    if (!object.is_object()) {
      fail(Code::bad_request, "'", field, R"(' must be an object by name, as in {"x": [1, 2, 3]}.)",
           field == "args" && !request_.statistics ? " A list of rows goes in 'table'." : "");
    }
    for (const auto& member : object.fields())
      for_key(field, member.first, [&] { add(member.first, member.second, field == "cross"); });
  }

  void read_table(const JsonNode& list, std::string_view field) {
    const bool crossed = field == "cross";
    formats::CellTable table;
    try {
      table = formats::read_table(list);
    } catch (const Error& error) {
      fail(error.code(), "In '", field, "': ", error.what());
    }
    (crossed ? request_.cross_table_rows : request_.table_rows) = table.rows;
    for (auto& [name, cells] : table.columns) {
      request_.columns.push_back({.key = std::move(name),
                                  .values = std::move(cells),
                                  .in_table = true,
                                  .crossed = crossed,
                                  .takes_nulls = takes_nulls_.value_or(false)});
    }
  }

 private:
  void add(const std::string& key, const JsonNode& node, bool crossed) {
    FormulaRequest::Column column{.key = key, .crossed = crossed, .takes_nulls = takes_nulls_.value_or(true)};
    if (!node.is_list() && !node.is_object()) {
      add_for_all(read_entry(key, node));
      return;
    }
    if (request_.statistics) {
      fail(Code::bad_argument,
           "simulate takes single values here. Put a table in 'cells', or use the op map ",
           "for one case in each row.");
    }
    if (!formats::holds_only_numbers(node)) {
      column.values = formats::read_cells(node);
    } else if (Value value = formats::read_value(node, job_.order);
               std::holds_alternative<ArraySourcePtr>(value)) {
      column.values = std::get<ArraySourcePtr>(std::move(value));
    } else if (const auto* buffer = std::get_if<BufferRef>(&value)) {
      // As an argument, it takes its turn among other jobs' work on that buffer.
      const bool is_output = key == kFormulaOutput && !crossed && !request_.model.formula.empty();
      job_.arguments.push_back({is_output ? kFormulaOutput : "input", value});
      job_.read_only = {"input"};
      if (is_output) {
        request_.outputs.front().buffer = buffer->id;
        request_.outputs.front().returned = job_.outputs.has_value();
        return;
      }
      column.values = *buffer;
    } else {
      fail(Code::bad_argument, "Local memory is for a kernel of your own.");
    }
    request_.columns.push_back(std::move(column));
  }

  void add_for_all(formula::Entry entry) {
    Scalar& value = entry.values.front();
    if (std::holds_alternative<std::monostate>(value) && !takes_nulls_.value_or(true))
      fail(Code::bad_argument,
           R"(It is null. Give it a value, or "nulls": "blank" to take it as an empty cell.)");
    // An argument is data, even where it starts with "=".
    if (auto* text = std::get_if<std::string>(&value)) text->insert(0, 1, '\'');
    request_.model.fixed.push_back(std::move(entry));
  }

  JobRequest& job_;
  FormulaRequest& request_;
  std::optional<bool> takes_nulls_;
};

// One of the two would quietly be ignored. The compiler finds columns that clash with each other.
void refuse_repeated_arguments(const FormulaRequest& request) {
  std::unordered_set<std::string> keys;
  for (const FormulaRequest::Column& column : request.columns) keys.insert(formula::name_key(column.key));
  for (const formula::Entry& entry : request.model.fixed) {
    if (keys.insert(formula::name_key(entry.key)).second) continue;
    throw in_argument(
        entry.key,
        {Code::bad_argument, "Another argument or column has that name, in some letter case. Give it once."});
  }
}

// A key that is only kept is an output too.
void settle_outputs(const JobRequest& job, bool keep_all, FormulaRequest& request) {
  const bool has_formula = !request.model.formula.empty();
  std::unordered_map<std::string, bool> kept;
  for (const std::string& key : job.keep) kept[formula::name_key(key)] = false;
  std::unordered_set<std::string> spellings;
  const auto add = [&](const std::string& key) {
    if (has_formula && key != kFormulaOutput) {
      fail(Code::bad_request, "A 'formula' has the one output 'out', not ", quote(key),
           ". For others, put it in 'cells' and name them all in 'outputs'.");
    }
    if (!spellings.insert(key).second) return;
    const auto found = kept.find(formula::name_key(key));
    if (found != kept.end()) found->second = true;
    request.outputs.push_back({.name = key, .kept = keep_all || found != kept.end()});
    if (!has_formula) request.model.outputs.push_back(key);
  };
  if (has_formula) add(kFormulaOutput);
  for (const std::string& key : job.outputs.value_or(std::vector<std::string>{})) add(key);
  for (const std::string& key : job.keep) {
    if (!kept.at(formula::name_key(key))) add(key);
  }
  if (request.outputs.empty()) {
    fail(Code::bad_request, job.op, R"( needs a 'formula', as in "=x*2", or 'outputs', as in ["B2"].)");
  }
}

}  // namespace

void read_formula_request(const JsonNode& body, service::ModelStore& models, JobRequest& request) {
  const auto asked = std::make_shared<FormulaRequest>();
  formula::Model& model = asked->model;
  model.formula = text_field(body, "formula");
  model.request_bytes = body.request()->size();
  const auto keep = body.field("keep");
  if (keep && !keep->is_boolean()) request.keep = names_in(keep);
  settle_outputs(request, keep && keep->is_boolean() && keep->boolean(), *asked);

  if (const auto id = body.field("model")) model.workbook = models.find(id->text());
  read_date_system(body, model);
  model.cells = read_entries(body, "cells");
  model.saved = read_entries(body, "saved");
  if (const auto correlations = body.field("correlations"))
    model.correlations = read_correlations(*correlations);
  if (const auto seed = body.field("seed")) asked->seed = seed->whole_number();
  if (const auto first = body.field("first_trial")) asked->first_trial = first->whole_number();
  if (const auto check = body.field("check")) asked->check = check->boolean();
  if (const auto plain = body.field("implicit_intersection")) model.implicit_intersection = plain->boolean();
  if (const auto show = body.field("show_source")) asked->show_source = show->boolean();
  if (const auto reduce = body.field("reduce")) asked->reduce = read_reduce(reduce->text());
  if (request.op == "simulate") read_trials(body, *asked);

  ColumnReader reader(body, request, *asked);
  if (const auto table = body.field("table")) reader.read_table(*table, "table");
  if (const auto args = body.field("args")) reader.read_object(*args, "args");
  if (const auto cross = body.field("cross"); cross && cross->is_list()) {
    reader.read_table(*cross, "cross");
  } else if (cross) {
    reader.read_object(*cross, "cross");
  }
  refuse_repeated_arguments(*asked);
  request.formula = asked;
}

}  // namespace clserve::api
