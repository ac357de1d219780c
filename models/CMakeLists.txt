find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)

add_library(lazuli_models STATIC base/event_queue.cpp base/scheduler.cpp)
target_link_libraries(lazuli_models PUBLIC lazuli_cores PkgConfig::SystemC)
# Debian's SystemC is built as C++17, and refuses to link with code that claims anything else.
target_compile_definitions(lazuli_models PUBLIC SC_CPLUSPLUS=201703L)
