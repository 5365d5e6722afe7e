#include "formula/compile.h"

#include <algorithm>
#include <span>

#include "core/error.h"
#include "formula/bounds.h"
#include "formula/check.h"
#include "formula/generate.h"
#include "formula/structured.h"

namespace clserve::formula {
namespace {

class Compilation {
 public:
  explicit Compilation(const Model& model)
      : model_(model), book_(model, *texts_), lowering_(model, book_, *texts_) {
    lowering_.on_compiled = [this](Place place, Term term, const std::vector<Reference>& read) {
      spend_memory(3 * sizeof(Place) + (laid_.empty() ? 0 : 2 * read.size() * sizeof(Reference)));
      formula_cells_.push_back(place);
      if (!laid_.empty()) read_.insert(read_.end(), read.begin(), read.end());
      return term;
    };
  }

  Compiled run() {
    lay_request();
    const std::vector<Place> correlated = correlate();
    std::vector<Term> results;
    if (!model_.formula.empty()) take_output(*lowering_.compile_named(formula_), results);
    for (const std::string& key : model_.outputs) take_output(*output_named(key), results);
    std::vector<Place> needed = formula_cells_;
    note_unused();
    for (const Place& place : correlated) lowering_.compile({place.sheet, {place.position, place.position}});

    for (std::size_t i = 0; i < results.size(); ++i) lowering_.graph.result(results[i], i);
    generate(model_, lowering_, *texts_, compiled_);
    if (std::ranges::all_of(results, &Term::is_constant)) {
      std::ranges::transform(results, std::back_inserter(compiled_.constant_results.emplace()), &Term::value);
    }
    compiled_.texts = texts_;
    std::vector<Reference> replaced = input_cells_;
    for (const auto& [key, cells] : laid_) replaced.push_back(cells);
    if (model_.workbook) std::erase_if(needed, [&](Place place) { return book_.cells.was_put(place); });
    check_saved_values(model_, needed, replaced, compiled_);
    return std::move(compiled_);
  }

 private:
  void lay_request() {
    for (const Entry& entry : model_.cells) {
      const Reference cells = book_.lay(entry);
      if (model_.workbook) laid_.emplace_back(entry.key, cells);
    }
    for (const Entry& entry : model_.fixed) laid_.emplace_back(entry.key, book_.lay(entry));
    if (model_.workbook || !model_.cells.empty()) book_.expect_empty_cells();
    for (const Input& input : model_.inputs) {
      const Reference cells = book_.lay(input, lowering_.inputs.size());
      lowering_.inputs.push_back({static_cast<std::uint64_t>(cells.cells.size())});
      input_cells_.push_back(cells);
    }
    note_hidden_arguments();
    // Draws go by the cell's name, so it must not be another's.
    const bool is_taken = book_.find_name(Cells::kHidden, "formula") != nullptr;
    if (!model_.formula.empty())
      formula_ = book_.lay_formula(is_taken ? "'formula'" : "formula", model_.formula);
    for (const std::string& key : model_.outputs) {
      const Book::Meaning* name = book_.find_name(Cells::kFirstSheet, key);
      if (name != nullptr && !name->cells) computed_names_[key] = book_.lay_formula(key, key);
    }
  }

  // A single argument gives way to a column that names its cell otherwise, and would quietly be ignored.
  void note_hidden_arguments() {
    for (const auto& [key, cells] : std::span(laid_).last(model_.fixed.size())) {
      const Place place{cells.sheet, cells.cells.first};
      if (cells.cells.size() == 1 && book_.cells.term(place).node == Cells::kWaiting)
        book_.cells.source(place).is_given_twice = true;
    }
  }

  // A model lists its Excel Tables among its names.
  [[nodiscard]] std::string advice_on(const std::string& key, const std::vector<std::string>& names) const {
    const Table* table = find_table(book_, trim(std::string_view(key).substr(0, key.find('['))));
    if (table == nullptr) return suggest(key, names);
    return cat("An Excel Table is no key, so give a range. ", quote(table->name), " lies at ",
               book_.cells.describe({table->sheet + Cells::kFirstSheet, table->cells.first}), ":",
               position_text(table->cells.last), ".");
  }

  Reference cells_of(const std::string& key, std::string_view field) {
    if (const auto found = book_.find(key)) return *found;
    throw Error(Code::bad_argument,
                cat("'", field, "' names ", quote(key), ", which is no cell, range or name. ",
                    advice_on(key, book_.known_names())),
                {{"argument", key}});
  }

  std::vector<Place> correlate() {
    std::vector<Place> places;
    std::vector<std::pair<Place, std::string>> members;
    const auto member = [&](const std::string& key) {
      const Reference cells = cells_of(key, "correlations");
      const Place place{cells.sheet, cells.cells.first};
      if (cells.cells.size() != 1 || book_.cells.term(place).is_constant() ||
          book_.cells.source(place).formula == nullptr) {
        throw in_argument("correlations", {Code::bad_argument,
                                           cat(quote(key), " must be one cell, with a formula that draws.")});
      }
      spend_steps(places.size());
      const auto position = static_cast<std::size_t>(std::ranges::find(places, place) - places.begin());
      if (position == places.size())
        members.emplace_back(places.emplace_back(place), book_.cells.describe(place));
      return position;
    };
    std::vector<Draws::Pair> pairs;
    pairs.reserve(model_.correlations.size());
    for (const Correlation& pair : model_.correlations)
      pairs.push_back({member(pair.first), member(pair.second), pair.coefficient});
    lowering_.draws.correlate(members, pairs);
    return places;
  }

  ArrayPtr output_named(const std::string& key) {
    if (const auto named = computed_names_.find(key); named != computed_names_.end()) {
      return lowering_.compile_named(named->second);
    }
    const Reference cells = cells_of(key, "outputs");
    read_.push_back(cells);
    if (cells.cells.size() > 1) return lowering_.compile(cells);
    const Place place{cells.sheet, cells.cells.first};
    if (const Term term = book_.cells.term(place); term.is_constant() && term.kinds == kBlank) {
      throw Error(Code::bad_argument,
                  cat("The output ", quote(key), " is ", book_.cells.describe(place), ", an empty cell."),
                  {{"argument", key}});
    }
    return lowering_.compile_named(place);
  }

  void take_output(const Array& output, std::vector<Term>& results) {
    if (results.size() +
            static_cast<std::uint64_t>(output.rows) * static_cast<std::uint64_t>(output.columns) >
        kMostResults) {
      fail(Code::too_large, "The outputs have more than ", kMostResults, " cells.");
    }
    Compiled::Output& described =
        compiled_.outputs.emplace_back(Compiled::Output{output.rows, output.columns});
    for (std::int32_t row = 0; row < output.rows; ++row) {
      for (std::int32_t column = 0; column < output.columns; ++column) {
        described.kinds |= results.emplace_back(lowering_.graph.filled(output.at(row, column))).kinds;
      }
    }
  }

  // A name that the workbook lacks and no formula uses is a slip, and the run would quietly be the wrong one.
  void note_unused(const std::string& key, const Reference& cells) {
    if (model_.workbook && model_.formula.empty() && cells.sheet == Cells::kHidden) {
      std::vector<std::string> names;
      for (const DefinedName& name : model_.workbook->names) names.push_back(name.name);
      if (std::ranges::count(names, name_key(key), name_key) == 0) {
        throw Error(Code::bad_argument,
                    cat("The workbook has no name ", quote(key), ". ", advice_on(key, names)),
                    {{"argument", key}});
      }
    }
    compiled_.unused.push_back(key);
  }

  void note_unused() {
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) {
      if (!lowering_.inputs[i].kinds && !model_.inputs[i].optional)
        note_unused(model_.inputs[i].key, input_cells_[i]);
    }
    // Most keys are single cells that are read as such, and are found without a search through all.
    std::ranges::sort(read_);
    const auto repeated = std::ranges::unique(read_);
    read_.erase(repeated.begin(), repeated.end());
    std::vector<Reference> ranges;
    std::ranges::copy_if(read_, std::back_inserter(ranges),
                         [](const Reference& read) { return read.cells.size() > 1; });
    for (const auto& [key, cells] : laid_) {
      if (std::ranges::binary_search(read_, cells)) continue;
      const std::vector<Reference>& candidates = cells.cells.size() == 1 ? ranges : read_;
      spend_steps(candidates.size());
      const auto touches = [laid = cells](const Reference& read) {
        return read.sheet == laid.sheet && overlap(read.cells, laid.cells);
      };
      if (std::ranges::none_of(candidates, touches)) note_unused(key, cells);
    }
  }

  const Model& model_;
  std::shared_ptr<Texts> texts_ = std::make_shared<Texts>();
  Book book_;
  Lowering lowering_;
  Compiled compiled_;
  Place formula_;
  std::map<std::string, Place> computed_names_;
  std::vector<std::pair<std::string, Reference>> laid_;  // those that are meant to change the outputs
  std::vector<Reference> input_cells_;
  std::vector<Place> formula_cells_;
  std::vector<Reference> read_;
};

}  // namespace

Compiled compile(const Model& model) {
  const Budget budget("Compiling the model",
                      model.request_bytes + (model.workbook ? model.workbook->file_bytes : 0), kMostSteps,
                      model.checkpoint);
  return Compilation(model).run();
}

}  // namespace clserve::formula
