#include "tools/lazuli/failure.hpp"

#include <csignal>
#include <cstdlib>
#include <new>

#include "cores/support/error.hpp"
#include "platforms/host/output_file.hpp"

namespace lazuli {
namespace {

void* reserve = nullptr;

void release_reserve() { std::free(std::exchange(reserve, nullptr)); }

}  // namespace

void reserve_memory_for_failure() {
  reserve = std::malloc(std::size_t{16} << 20);
  std::set_new_handler([] {
    release_reserve();
    throw std::bad_alloc();
  });
}

Ending ending_of_current_exception() {
  try {
    throw;
  } catch (const UserError& error) {
    return {status::failure, "error", error.what()};
  } catch (const ClosedPipe& error) {
    return {status::from_signal(SIGPIPE), "output", error.what()};
  } catch (const std::bad_alloc&) {
    release_reserve();
    return {status::failure, "host_memory",
            "the host is out of memory; use fewer nodes or a smaller node.memory, or give the "
            "process more"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {status::failure, "error",
            fmt::format("{}; check the path and its permissions", error.what())};
  } catch (const std::exception& error) {
    return {status::failure, "error",
            fmt::format("internal error: {}; please report it", error.what())};
  }
}

}  // namespace lazuli
