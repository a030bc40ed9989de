observed_program(loans PROGRAM loans.c USES OpenCL::OpenCL)
observed_test(loans)
