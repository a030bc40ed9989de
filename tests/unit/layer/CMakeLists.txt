set(layer ${PROJECT_SOURCE_DIR}/layer)
add_library(layer_parts STATIC recorder.c ${layer}/base/arena.c ${layer}/sync/thread_clock.c
            ${layer}/base/spin.c ${layer}/base/word_cache.c ${layer}/sync/sync.c
            ${layer}/base/ranges.c ${layer}/sync/news.c
            ${layer}/base/area.c ${layer}/loan/guard/instruction.c
            ${layer}/loan/guard/sample.c)
target_include_directories(layer_parts PUBLIC ${layer} ${layer}/include)

foreach(name thread_clocks instructions ranges samples word_cache)
  clrace_unit_test(layer_${name} ${name}.c USES layer_parts)
endforeach()

set_target_properties(layer_parts PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
add_library(layer_stand SHARED stand.c ${layer}/live/clobber.c ${layer}/live/race.c ${layer}/live/tenure.c
            ${layer}/objects/handles.c ${layer}/objects/horizon.c ${layer}/objects/kernels.c
            ${layer}/objects/order.c)
set_target_properties(layer_stand PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(layer_stand PRIVATE layer_parts)
clrace_unit_test(layer_against_model against_model.c USES layer_stand clrace_test_scene)
