#include "platforms/description/description.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "cores/support/error.hpp"
#include "platforms/host/data_files.hpp"
#include "platforms/host/input_file.hpp"

namespace lazuli {
namespace {

namespace fs = std::filesystem;
using Type = Assignment::Type;

constexpr std::size_t max_file_size = std::size_t{1} << 20;
constexpr std::size_t max_layers = 64;
// toml++ limits the nesting of arrays and inline tables, but recurses once for each part of a
// dotted key, however many there are.
constexpr std::ptrdiff_t max_dots = 8192;

fs::path builtin_folder() { return data_folder() / "platforms"; }

fs::path locate(const std::string& name, const fs::path& folder, const std::string& context) {
  const std::vector<std::string> names = builtin_platforms();
  if (std::ranges::find(names, name) != names.end()) return builtin_folder() / (name + ".toml");
  std::error_code error;
  if (!name.empty() && fs::exists(folder / name, error)) return folder / name;
  throw UserError(
      "{}no platform or file is called {:?}; give the path of a TOML file or one of: {}", context,
      (folder / name).string(), fmt::join(names, ", "));
}

toml::table parse(const fs::path& file) {
  const std::string text = InputFile(file, "platform").read_all(max_file_size);
  if (text.starts_with("\177ELF")) {
    throw UserError(
        "{} is a program, not a platform; name the platform first, as in `lazuli run "
        "bgl-node {}`",
        file.string(), file.string());
  }
  if (text.find('\0') != std::string::npos) {
    throw UserError("{} is not a TOML file; save it as UTF-8 text", file.string());
  }
  if (std::ranges::count(text, '.') > max_dots) {
    throw UserError("{} has over {} dots, so its keys may be nested too deeply; shorten it",
                    file.string(), max_dots);
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw UserError("{}:{}: not valid TOML: {}; correct that line", file.string(),
                    error.source().begin.line, error.description());
  }
}

Assignment assignment_of(std::string key, const toml::node& node, const fs::path& file) {
  Assignment result{.key = std::move(key),
                    .type = node.is_table() ? Type::empty_table : Type::other,
                    .where = fmt::format("{}:{}", file.string(), node.source().begin.line),
                    .folder = file.parent_path()};
  const auto store = [&](Type type, const auto* value) {
    if (value == nullptr) return;
    result.type = type;
    result.value = fmt::to_string(value->get());
  };
  store(Type::string, node.as_string());
  store(Type::boolean, node.as_boolean());
  store(Type::number, node.as_integer());
  store(Type::number, node.as_floating_point());
  if (const toml::array* list = node.as_array(); list != nullptr && list->is_homogeneous<i64>()) {
    std::vector<i64> numbers;
    for (const toml::node& item : *list) numbers.push_back(item.as_integer()->get());
    result.type = Type::numbers;
    result.value = fmt::format("[{}]", fmt::join(numbers, ", "));
  }
  return result;
}

void flatten(const toml::table& table, const std::string& prefix, const fs::path& file,
             std::vector<Assignment>& out) {
  constexpr std::size_t max_key_length = 256;
  for (const auto& [name, node] : table) {
    Assignment assignment = assignment_of(prefix + std::string(name.str()), node, file);
    if (assignment.key.size() > max_key_length) {
      throw UserError("{}: a key is longer than {} characters; remove it", assignment.where,
                      max_key_length);
    }
    if (const toml::table* inner = node.as_table(); inner != nullptr && !inner->empty()) {
      flatten(*inner, assignment.key + ".", file, out);
    } else {
      out.push_back(std::move(assignment));
    }
  }
}

void check_version(const Assignment& version) {
  if (version.value == fmt::to_string(platform_format_version)) return;
  throw UserError(
      "{}: format_version {:?} is not {}, which this Lazuli reads; upgrade Lazuli, or "
      "start again from the output of `lazuli platforms NAME`",
      version.where, version.value, platform_format_version);
}

}  // namespace

Description::Description(const std::string& platform) { load(locate(platform, {}, {})); }

void Description::load(const fs::path& file) {
  files_.push_back(file);
  toml::table table = parse(file);
  if (const toml::node* node = table.get("format_version")) {
    check_version(assignment_of({}, *node, file));
    table.erase("format_version");
  }
  if (const toml::node* node = table.get("extends")) {
    const Assignment extends = assignment_of({}, *node, file);
    if (extends.type != Type::string) {
      throw UserError("{}: extends takes one name or path; write it in quotes", extends.where);
    }
    const fs::path base = locate(extends.value, extends.folder, extends.where + ": extends: ");
    if (std::ranges::any_of(files_, [&](const fs::path& seen) { return same_file(seen, base); })) {
      std::string chain;
      for (const fs::path& link : files_) chain += link.string() + " -> ";
      throw UserError("{}: the platform extends itself in a cycle ({}{}); extend another one",
                      extends.where, chain, base.string());
    }
    if (files_.size() == max_layers) {
      throw UserError("{}: extends goes more than {} files deep; merge some of them", extends.where,
                      max_layers);
    }
    load(base);
    table.erase("extends");
  }
  flatten(table, {}, file, assignments_);
}

const Assignment* Description::find(std::string_view key) const {
  const auto found = std::find_if(assignments_.rbegin(), assignments_.rend(),
                                  [&](const Assignment& each) { return each.key == key; });
  return found == assignments_.rend() ? nullptr : &*found;
}

void Description::apply(const KeyList& list) const {
  for (const Assignment& assignment : assignments_) assign(assignment, list);
}

std::vector<std::string> builtin_platforms() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(builtin_folder())) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace lazuli
