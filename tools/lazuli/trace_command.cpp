#include "tools/lazuli/commands.hpp"

namespace lazuli {

int trace_command(const ConvertOptions& options) {
  trace::Reader reader(options.input);
  OutputFile out(options.output, "output", {options.input});
  trace::convert(reader, options.format, out);
  return 0;
}

}  // namespace lazuli
