#include "tests/support/run.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

namespace lazuli::test {
namespace {

namespace fs = std::filesystem;

void write_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), path);
}

}  // namespace

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "lazuli-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  // The streams are kept one level up, where the program under test does not see them.
  root_ = name;
  path_ = root_ / "work";
  fs::create_directory(path_);
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Folder::read(const fs::path& name) const { return read_file(path_ / name); }

void Folder::write(const fs::path& name, std::string_view content) const {
  write_file(path_ / name, content);
}

Result Folder::run(const std::vector<std::string>& command, std::string_view input) const {
  const fs::path in = root_ / "stdin";
  const fs::path out = root_ / "stdout";
  const fs::path err = root_ / "stderr";
  write_file(in, input);

  constexpr int create = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), create, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), create, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, path_.c_str());

  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);

  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command.front());

  int status = 0;
  waitpid(child, &status, 0);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = read_file(out),
          .err = read_file(err)};
}

Result Folder::lazuli(std::vector<std::string> arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), LAZULI_BIN_DIR "/lazuli");
  return run(arguments, input);
}

Result Folder::shell(const std::string& script) const {
  return run({"bash", "-o", "pipefail", "-c", "PATH=$0:$PATH; " + script, LAZULI_BIN_DIR});
}

Result run_lazuli(std::vector<std::string> arguments, std::string_view input) {
  return Folder().lazuli(std::move(arguments), input);
}

}  // namespace lazuli::test
