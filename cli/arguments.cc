#include "cli/arguments.h"

#include <iostream>

#include <CLI/CLI.hpp>

#include "api/onnxferry.h"

namespace onnxferry::cli {
namespace {

constexpr char kFooter[] = R"(Examples:
  onnxferry inspect net-symbol.json
  onnxferry export net-symbol.json -o net.onnx
  onnxferry check net-symbol.json net.onnx --sample photos.npz

`onnxferry COMMAND --help` lists a command's options.
Exit status: 0 done, 1 the check failed, 2 bad usage or bad input, 3 something is unsupported.)";

constexpr char kExportExamples[] = R"(Examples:
  onnxferry export net-symbol.json                            sizes stay symbolic
  onnxferry export net-0010.params --input data=N,3,224,224   a free batch size
  onnxferry export models/net --input data=1x3x112x112 --output fc1 -o embedding.onnx
  onnxferry export net-symbol.json --sample photos.npz --report report.html
  onnxferry export model.joblib --sample rows.csv             needs the Python package
  onnxferry export net-symbol.json --input data=N,224,224,3:uint8 --layout NHWC --mean 124,116,104)";

CLI::App& AddCommand(CLI::App& app, Arguments& to, Command command, const char* name,
                     const char* description, const char* examples) {
  return *app.add_subcommand(name, description)->footer(examples)->callback([&to, command] {
    to.command = command;
  });
}

void AddRepeated(CLI::App& command, const char* name, std::vector<std::string>& values,
                 const char* type, const char* description) {
  command.add_option(name, values, description)->type_name(type)->allow_extra_args(false);
}

void AddBoundary(CLI::App& command, Arguments& to) {
  AddRepeated(command, "--rename", to.renames, "OLD=NEW", "Another name for an input or an output");
  AddRepeated(command, "--layout", to.layouts, "[NAME=]NHWC",
              "Take an image with its channels last");
  AddRepeated(command, "--mean", to.means, "[NAME=]R,G,B", "Subtract this from an input");
  AddRepeated(command, "--std", to.stds, "[NAME=]R,G,B", "And then divide it by this");
  AddRepeated(command, "--constant", to.constants, "NAME=VALUE",
              "Fix an input to a number, or to the array in an NPY file");
}

void AddModel(CLI::App& command, Arguments& to) {
  command
      .add_option(
          "MODEL", to.model,
          "A symbol file, a params file, their prefix, a folder or an archive; or a pickled "
          "estimator (.joblib, .pkl, .pickle), whose code is run")
      ->type_name("")
      ->required();
  command.add_option("--params", to.params, "The weights, if not those beside the symbol file")
      ->type_name("FILE");
  AddRepeated(command, "--input", to.inputs, "NAME=SHAPE[:TYPE]",
              "An input's shape: data=N,3,H,W, data=1x3x224x224 or ids=N,32:int32");
  AddRepeated(command, "--output", to.outputs, "NODE",
              "A layer to take instead of the model's outputs: its name, or #ID[:INDEX]");
  AddRepeated(command, "--ignore-attribute", to.ignored_attributes, "NAME",
              "An attribute that you know to have no effect on results");
  command.add_option("--dtype", to.dtype, "Convert the model to this float type")
      ->type_name("TYPE")
      ->check(CLI::IsMember({"float16", "float32"}));
  command.add_flag("--fast-int8", to.fast_int8,
                   "Round before quantised residual sums too: faster, but not exact");
  AddBoundary(command, to);
  AddRepeated(command, "--operators", to.operator_files, "FILE.py",
              "A Python file with translators of your own, which is run");
  command.add_option("--threads", to.threads, "The most threads to use; by default all cores")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
}

void AddOpset(CLI::App& command, Arguments& to) {
  command
      .add_option("--opset", to.opset,
                  "13 to 28; by default 17, or a later one if the model needs it")
      ->type_name("N");
  command.add_flag("--no-ml-domain", to.no_ml_domain,
                   "Write only the ai.onnx domain, for runtimes that lack ai.onnx.ml");
}

void AddCheckOptions(CLI::App& command, Arguments& to) {
  AddRepeated(command, "--sample", to.samples, "FILE",
              "Real inputs to check on too, as NPZ, NPY, JPEG or PNG; for an estimator also CSV or "
              "Parquet");
  command
      .add_option("--expect", to.expect, "Outputs that MXNet gave for the sample, as NPZ or NPY")
      ->type_name("FILE");
  command.add_flag("--runtime", to.runtime, "Check in ONNX Runtime too");
  command.add_option("--seed", to.seed, "The seed of the check's random inputs; by default 0")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber.description(""));
  command
      .add_option("--report", to.report,
                  "Write the full report, also on a failure: .html, .md or .json")
      ->type_name("FILE");
  command.add_flag("-q,--quiet", to.quiet, "Print only errors");
}

void AddCommands(CLI::App& app, Arguments& to) {
  CLI::App& exporting =
      AddCommand(app, to, Command::kExport, "export",
                 "Write an ONNX file and check it against the model", kExportExamples);
  AddModel(exporting, to);
  exporting
      .add_option("-o,--out", to.out, "The file to write; by default the model's name with .onnx")
      ->type_name("FILE");
  AddOpset(exporting, to);
  exporting.add_flag("--external-data", to.external_data,
                     "Put the weights in a second file, as is always done past 2 GB");
  exporting.add_flag("--no-check", to.no_check, "Write the file without checking it");
  AddCheckOptions(exporting, to);

  CLI::App& inspect =
      AddCommand(app, to, Command::kInspect, "inspect",
                 "List inputs, outputs, layers and blockers; needs no weights",
                 "Example:\n  onnxferry inspect net-symbol.json --input data=1,3,224,224");
  AddModel(inspect, to);
  AddOpset(inspect, to);
  AddRepeated(inspect, "--sample", to.samples, "FILE", "Real inputs, which an estimator needs");
  inspect.add_flag_callback("--json", [&to] { to.format = "json"; }, "Print JSON");

  CLI::App& check = AddCommand(app, to, Command::kCheck, "check",
                               "Check an ONNX file, from any exporter, against the model",
                               "Example:\n  onnxferry check net-symbol.json net.onnx");
  AddModel(check, to);
  check.add_option("FILE", to.onnx_file, "The ONNX file")->type_name("")->required();
  AddCheckOptions(check, to);

  CLI::App& run =
      AddCommand(app, to, Command::kRun, "run", "Run a model or an ONNX file on arrays",
                 "Example:\n  onnxferry run net-symbol.json --sample in.npz -o out.npz");
  AddModel(run, to);
  run.add_option("--sample", to.samples, "The inputs, as NPZ, NPY, JPEG or PNG")
      ->type_name("FILE")
      ->expected(1)
      ->allow_extra_args(false)
      ->required();
  run.add_option("-o,--out", to.out, "The NPZ file to write")->type_name("FILE")->required();

  AddCommand(app, to, Command::kCoverage, "coverage", "List every operator and what it passed",
             "Example:\n  onnxferry coverage | grep -i conv")
      .add_option("--format", to.format, "How to print it")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"table", "md", "json", "html"}));
}

}  // namespace

std::variant<Arguments, ExitStatus> ParseArguments(const std::vector<std::string>& args) {
  CLI::App app("Exports models to ONNX, and checks that the file computes what the model computes.",
               "onnxferry");
  app.set_version_flag("--version", "onnxferry " + std::string(Version()));
  app.footer(kFooter)->require_subcommand(0, 1);
  Arguments arguments;
  AddCommands(app, arguments);
  try {
    app.parse(std::vector<std::string>(args.rbegin(), args.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kExitBadInput;
  }
  return arguments;
}

}  // namespace onnxferry::cli
