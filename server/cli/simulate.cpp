#include <atomic>
#include <iostream>
#include <nlohmann/json.hpp>

#include "api/routes.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/simulate_report.h"
#include "formula/texts.h"
#include "os/files.h"
#include "os/process.h"

namespace clserve::cli {
namespace {

using formats::Json;

constexpr int kInterruptedStatus = 130;
constexpr int kTerminalBins = 20;

std::atomic<bool> simulation_interrupted = false;

// The API's own routes, without a socket. An error comes back as {"error": ...}, as a failed job does.
Json call_route(service::Service& service, std::string_view method, std::string_view path,
                std::string_view body, std::optional<double> wait = std::nullopt) {
  api::Request request{.content_length = body.size(),
                       .max_body = body.size(),
                       .allowance = std::make_shared<api::Allowance>(0, 0),  // enough for one alone
                       .stream_body = [body](const api::Request::Receiver& receive) { receive(body); },
                       .hung_up = [] { return simulation_interrupted.load(); }};
  if (wait) request.query["wait"] = to_text(*wait);
  api::Reply reply = api::respond(service, method, path, std::move(request));
  if (reply.stream) {
    reply.stream([&reply](std::string_view piece) {
      reply.body += piece;
      return true;
    });
  }
  return Json::parse(reply.body);
}

Json setting_value(std::string_view key, std::string_view text, bool dates_from_1904) {
  if (text.starts_with('[')) {
    Json list = Json::parse(text, nullptr, false);
    if (!list.is_array()) fail(Code::bad_request, "--set ", key, " needs a JSON list, such as [1,2,3].");
    return list;
  }
  const bool is_figure = text.find_first_not_of("0123456789.,+-% ") == std::string_view::npos;
  if (is_figure && text.find(',') != std::string_view::npos) {
    fail(Code::bad_request, "--set ", key, " has a comma in ", quote(text),
         ". Write a decimal point, and no separator of thousands.");
  }
  if (const auto number = formula::number_in_text(text, dates_from_1904)) return *number;
  const std::string word = to_lower(text);
  if (word == "true" || word == "false") return word == "true";
  return text.empty() ? Json() : Json(text);
}

Json settings_json(const std::vector<std::string>& settings, bool dates_from_1904) {
  Json cells = Json::object();
  for (const std::string_view setting : settings) {
    // A quoted sheet name may hold "=" itself.
    const std::size_t equals = setting.find('=', setting.starts_with('\'') ? setting.find("'!") : 0);
    if (equals == 0 || equals == std::string_view::npos) {
      fail(Code::bad_request, "--set ", quote(setting), " must be KEY=VALUE, such as B2=0.05.");
    }
    const std::string key(trim(setting.substr(0, equals)));
    if (cells.contains(key)) fail(Code::bad_request, "--set names ", quote(key), " twice.");
    cells[key] = setting_value(key, trim(setting.substr(equals + 1)), dates_from_1904);
  }
  return cells;
}

Json count_flag(std::string_view flag, std::string_view text) {
  if (const auto whole = parse_count(text)) return *whole;
  Json number = Json::parse(text, nullptr, false);
  if (!number.is_number())
    fail(Code::bad_request, flag, " must be a whole number, such as 1000 or 1e7, not ", quote(text), ".");
  return number;
}

Json simulation_request(const SimulateOptions& options) {
  Json request = {{"op", "simulate"},
                  {"outputs", options.outputs},
                  {"trials", count_flag("--trials", options.trials)},
                  {"seed", count_flag("--seed", options.seed)},
                  {"check", !options.no_check}};
  if (!options.settings.empty()) request["cells"] = settings_json(options.settings, false);
  if (!options.device.empty()) request["device"] = options.device;
  if (!options.as_json) request["bins"] = kTerminalBins;
  return request;
}

Json run_simulation(service::Service& service, const Json& request) {
  constexpr double kSecondsPerFrame = 0.1;
  os::on_interrupt([](os::Interrupt /*kind*/) { simulation_interrupted = true; });
  ProgressBar bar;
  Json job = call_route(service, "POST", "/v1/jobs", formats::dump_json(request), kSecondsPerFrame);
  while (!job.value("completed", true) && !simulation_interrupted) {
    bar.show(job.at("progress"));
    job = call_route(service, "GET", "/v1/jobs/" + job.at("id").get<std::string>(), "", kSecondsPerFrame);
  }
  return job;
}

int report_failure(const Json& error, const SimulateOptions& options) {
  if (options.as_json) std::cout << formats::dump_json({{"error", error}}) << '\n';
  std::string message = error.at("message");
  constexpr std::string_view kField = R"("check": false)";
  if (const auto at = message.find(kField); at != std::string::npos)
    message.replace(at, kField.size(), "--no-check");
  std::cerr << kErrorPrefix << message << '\n';
  if (error.contains("build_log")) std::cerr << error.at("build_log").get<std::string>() << '\n';
  return 1;
}

}  // namespace

int simulate(const service::Settings& settings, const SimulateOptions& options) {
  Json request = simulation_request(options);
  const auto file = os::read_file(os::to_path(options.file));
  if (!file) fail(Code::not_found, "Cannot read the file '", options.file, "'.");
  service::Service service(settings);
  Json reply = call_route(service, "POST", "/v1/models", *file);
  if (!reply.contains("error") && !options.outputs.empty()) {
    request["model"] = reply.at("id");
    if (reply.at("dates_from_1904").get<bool>()) request["cells"] = settings_json(options.settings, true);
    reply = run_simulation(service, request);
  }
  if (simulation_interrupted) {
    std::cerr << kErrorPrefix << "Cancelled.\n";
    return kInterruptedStatus;  // the service cancels its job as it ends
  }
  if (reply.contains("error")) return report_failure(reply.at("error"), options);
  print_warnings(std::cerr, reply);
  if (options.as_json) {
    std::cout << formats::dump_json(reply) << '\n';
  } else if (options.outputs.empty()) {
    print_model(std::cout, reply);
  } else {
    print_simulation(std::cout, reply);
  }
  return std::cout.flush() ? 0 : 1;
}

}  // namespace clserve::cli
