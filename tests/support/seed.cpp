// Property tests are repeatable: RapidCheck gets a fixed seed unless RC_PARAMS is already set.
#include <cstdlib>

namespace {

[[gnu::constructor]] void seed_rapidcheck() { setenv("RC_PARAMS", "seed=1", 0); }

}  // namespace
