add_executable(kernel_survey survey.c)
target_link_libraries(kernel_survey PRIVATE clrace_rules -Wl,--wrap=kernel_check)
