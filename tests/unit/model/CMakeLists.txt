clrace_unit_test(model_clock clock.c USES clrace_model)
clrace_unit_test(model_graph graph.c USES clrace_test_scene)
clrace_unit_test(model_span_tree span_tree.c USES clrace_base)
