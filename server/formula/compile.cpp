#include "formula/compile.h"

#include <algorithm>
#include <set>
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
    const std::size_t first_argument = laid_.size() - model_.fixed.size();
    note_covered(0, first_argument, false);
    note_covered(first_argument, laid_.size(), true);
    // Draws go by the cell's name, so it must not be another's.
    const bool is_taken = book_.find_name(Cells::kHidden, "formula") != nullptr;
    if (!model_.formula.empty())
      formula_ = book_.lay_formula(is_taken ? "'formula'" : "formula", model_.formula);
    for (const std::string& key : model_.outputs) {
      if (const auto text = book_.formula_for(key)) computed_names_[key] = book_.lay_formula(key, *text);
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

  // Of two keys for the same cells the later one wins, and the earlier would quietly be ignored.
  void note_covered(std::size_t first, std::size_t end, bool are_arguments) {
    std::set<Reference> later;
    std::vector<Reference> later_ranges;
    for (std::size_t i = end; i-- > first;) {
      const std::string& key = laid_[i].first;
      const Reference& cells = laid_[i].second;
      const Book::Meaning* name = are_arguments ? nullptr : book_.meaning_of(key);
      if (name != nullptr && !name->scope) continue;  // a new name replaces nothing
      const auto covers = [&](const Reference& other) {
        return other.sheet == cells.sheet && other.cells.contains(cells.cells.first) &&
               other.cells.contains(cells.cells.last);
      };
      spend_steps(later_ranges.size());
      if (later.insert(cells).second && std::ranges::none_of(later_ranges, covers)) {
        if (cells.cells.size() > 1) later_ranges.push_back(cells);
      } else if (are_arguments) {
        throw Error(
            Code::bad_argument,
            cat(quote(key), " gives a value for ", book_.cells.describe({cells.sheet, cells.cells.first}),
                ", and so does another argument. Give it once."),
            {{"argument", key}});
      } else {
        covered_.insert(i);
      }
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
    book_.refuse_if_ambiguous(key);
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
    if (cells.sheet == Cells::kHidden) book_.refuse_if_ambiguous(key);
    if (model_.workbook && model_.formula.empty() && cells.sheet == Cells::kHidden) {
      const Book::Meaning* meaning = book_.meaning_of(key);
      if (meaning == nullptr || !meaning->scope) {
        std::vector<std::string> names;
        for (const DefinedName& name : model_.workbook->names) names.push_back(name.name);
        throw Error(Code::bad_argument,
                    cat("The workbook has no name ", quote(key), ". ", advice_on(key, names)),
                    {{"argument", key}});
      }
    }
    compiled_.unused.push_back(key);
  }

  // Some of a table's columns may mean nothing to a workbook. If all do, their headings are wrong.
  void note_unused_table(bool crossed) {
    std::vector<std::string> columns;
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) {
      if (!model_.inputs[i].optional || model_.inputs[i].crossed != crossed) continue;
      if (lowering_.inputs[i].kinds) return;
      columns.push_back(model_.inputs[i].key);
    }
    compiled_.unused.insert(compiled_.unused.end(), columns.begin(), columns.end());
  }

  void note_unused() {
    if (model_.workbook) {
      note_unused_table(false);
      note_unused_table(true);
    }
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) {
      if (lowering_.inputs[i].kinds) continue;
      if (model_.inputs[i].optional) {
        book_.refuse_if_ambiguous(model_.inputs[i].key);
      } else {
        note_unused(model_.inputs[i].key, input_cells_[i]);
      }
    }
    // Most keys are single cells that are read as such, and are found without a search through all.
    std::ranges::sort(read_);
    const auto repeated = std::ranges::unique(read_);
    read_.erase(repeated.begin(), repeated.end());
    std::vector<Reference> ranges;
    std::ranges::copy_if(read_, std::back_inserter(ranges),
                         [](const Reference& read) { return read.cells.size() > 1; });
    for (std::size_t i = 0; i < laid_.size(); ++i) {
      const auto& [key, cells] = laid_[i];
      if (covered_.contains(i)) {
        compiled_.unused.push_back(key);
        continue;
      }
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
  std::set<std::size_t> covered_;                        // positions in laid_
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
