set(layer ${PROJECT_SOURCE_DIR}/layer)
add_library(layer_parts STATIC recorder.c ${layer}/base/arena.c ${layer}/sync/thread_clock.c
            ${layer}/base/spin.c ${layer}/base/word_cache.c ${layer}/sync/sync.c
            ${layer}/base/ranges.c
            ${layer}/loan/sample.c)
target_include_directories(layer_parts PUBLIC ${layer} ${layer}/include)

foreach(name thread_clocks ranges samples word_cache)
  clrace_unit_test(layer_${name} ${name}.c USES layer_parts)
endforeach()
