find_package(nlohmann_json 3.11 REQUIRED)

lazuli_guest(work SOURCES guests/work.c)
lazuli_guest(countdown BARE SOURCES guests/countdown.S FLAGS -Wl,-N,-Ttext=0xFFFFFFE0
             -Wl,--no-warn-rwx-segments)

lazuli_test(tool_tests SYSTEMC RUNS_LAZULI
  SOURCES commands_test.cpp recording_test.cpp trace_file_test.cpp
  LIBRARIES lazuli_trace nlohmann_json::nlohmann_json
  GUESTS countdown work)
target_compile_definitions(tool_tests PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}"
                                              LAZULI_BUILD_DIR="${PROJECT_BINARY_DIR}")
