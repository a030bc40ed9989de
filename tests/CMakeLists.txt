add_subdirectory(unit)
add_subdirectory(driver)
add_subdirectory(cases)
add_subdirectory(bench)
