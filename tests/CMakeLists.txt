# Tests link the plain code of objects that are also fit for link-time optimisation.
add_link_options(-fno-lto)

add_subdirectory(unit)
add_subdirectory(driver)
add_subdirectory(cases)
add_subdirectory(cli)
add_subdirectory(browser)
add_subdirectory(programs)
add_subdirectory(bench)
add_subdirectory(layer)
add_subdirectory(examples)
add_subdirectory(install)
add_subdirectory(kernel)
