add_library(lazuli_support INTERFACE)
target_include_directories(lazuli_support INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(lazuli_support INTERFACE fmt::fmt)
