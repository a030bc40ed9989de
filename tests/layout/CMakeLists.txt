find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME layout/source COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layout.py)
add_test(NAME layout/check COMMAND Python3::Interpreter -B
                                   ${CMAKE_CURRENT_SOURCE_DIR}/test_layout.py)
