# libclrace.so
