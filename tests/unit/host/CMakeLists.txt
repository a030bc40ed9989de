set(layer ${PROJECT_SOURCE_DIR}/layer)
add_library(host_parts STATIC recorder.c ${layer}/host/arena.c ${layer}/host/flow.c
            ${layer}/host/spin.c ${layer}/host/sync.c ${layer}/host/loan/ranges.c
            ${layer}/host/loan/sample.c)
target_include_directories(host_parts PUBLIC ${layer} ${layer}/include)

foreach(name flows ranges samples)
  clrace_unit_test(host_${name} ${name}.c USES host_parts)
endforeach()
