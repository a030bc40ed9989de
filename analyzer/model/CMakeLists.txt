pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

clrace_part(model
  actor.c call.c callback.c clock.c command.c command_buffer.c device.c enqueue.c event.c graph.c
  kernel_object.c launch.c lifetime.c line.c memory.c model.c object.c order.c program.c queue.c
  semaphore.c wait.c
  USES clrace_base clrace_kernel clrace_trace PkgConfig::XXHASH)
