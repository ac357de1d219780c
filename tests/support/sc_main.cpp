// libsystemc.so does not load without an sc_main, although Catch2's main is the one that runs.
#include <cstdlib>

namespace {

[[gnu::constructor]] void silence_banner() { setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1); }

}  // namespace

extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return EXIT_FAILURE; }
