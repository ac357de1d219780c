add_library(lazuli_test_seed OBJECT seed.cpp)
add_library(lazuli_test_sc_main OBJECT sc_main.cpp)

add_library(lazuli_test_support STATIC run.cpp)
target_link_libraries(lazuli_test_support PUBLIC lazuli_support)
target_compile_definitions(lazuli_test_support PUBLIC LAZULI_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
