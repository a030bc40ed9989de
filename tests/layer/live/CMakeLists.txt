foreach(name clobbers odd_name opencl_order overlap turns)
  observed_program(${name} PROGRAM ${name}.c USES OpenCL::OpenCL)
endforeach()
observed_test(live)
