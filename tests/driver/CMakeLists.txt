add_library(stand_in_driver MODULE command_buffer.c extensions.c memory.c platform.c program.c
            schedule.c transfer.c)
set_target_properties(stand_in_driver PROPERTIES C_VISIBILITY_PRESET hidden)
# It is loaded into programs that have no sanitizer, and ignores most parameters by design.
target_compile_options(stand_in_driver PRIVATE -Wno-unused-parameter -fno-sanitize=all)
target_link_options(stand_in_driver PRIVATE -fno-sanitize=all)
target_link_libraries(stand_in_driver PRIVATE Threads::Threads)
file(GENERATE OUTPUT vendors/stand-in.icd CONTENT "$<TARGET_FILE:stand_in_driver>\n")
