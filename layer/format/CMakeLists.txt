# The encoder is a library of its own, so that tests and benchmarks can write traces too.
add_library(clrace_encoder STATIC encode.c encode_habits.c frame.c)
set_target_properties(clrace_encoder PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET
                                                                             hidden)
# Every record is hashed, which is too slow without optimisation even for a debugging build.
target_compile_options(clrace_encoder PRIVATE -O2)
target_include_directories(clrace_encoder PUBLIC .. ../include)
target_link_libraries(clrace_layer PRIVATE clrace_encoder)
