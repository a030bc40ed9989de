target_sources(
  clrace_layer
  PRIVATE allocations.c buffers.c call.c callback.c command_buffers.c contexts.c enqueue.c events.c
          generic.c images.c info.c kernels.c memory.c programs.c query.c queues.c repeats.c
          set_arg.c shapes.c signature.c)
