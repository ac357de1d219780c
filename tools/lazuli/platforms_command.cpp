#include "cores/support/error.hpp"
#include "platforms/description/description.hpp"
#include "platforms/platform.hpp"
#include "tools/lazuli/commands.hpp"

namespace lazuli {

int platforms_command(const PlatformOptions& options) {
  OutputFile out(1);
  if (!options.name.empty()) {
    out.write(Platform::load(options.name, options.overrides)->to_toml());
  } else if (!options.overrides.empty()) {
    throw UserError("{} needs a platform to change; name one", options.overrides.front().where);
  } else {
    for (const std::string& name : builtin_platforms()) {
      out.write(fmt::format("{:<14} {}\n", name, Platform::load(name)->description()));
    }
  }
  out.flush();
  return 0;
}

}  // namespace lazuli
