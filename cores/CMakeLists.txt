add_subdirectory(support)

add_library(lazuli_cores STATIC common/memory.cpp ppc/exact_float.cpp)
target_link_libraries(lazuli_cores PUBLIC lazuli_support)
