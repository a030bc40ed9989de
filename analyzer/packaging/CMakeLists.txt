# What is installed beside the command and the layer, and the Debian package of it all.
include(CMakePackageConfigHelpers)

# The manual page takes each rule's summary from its page.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(RULES "")
foreach(page IN LISTS pages)
  file(READ ${page} text)
  string(REGEX MATCH "^# ([a-z-]+)[\r\n]+([^\r\n]+)" heading "${text}")
  string(APPEND RULES ".TP\n.B ${CMAKE_MATCH_1}\n${CMAKE_MATCH_2}\n")
endforeach()
string(REPLACE "`" "" RULES "${RULES}")
string(REPLACE "-" "\\-" RULES "${RULES}")
string(STRIP "${RULES}" RULES)
configure_file(clrace.1.in clrace.1 @ONLY)
file(ARCHIVE_CREATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/clrace.1.gz
     PATHS ${CMAKE_CURRENT_BINARY_DIR}/clrace.1 FORMAT raw COMPRESSION GZip)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clrace.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES clrace.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME clrace)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clrace)
configure_package_config_file(clraceConfig.cmake.in clraceConfig.cmake
                              INSTALL_DESTINATION ${config_folder}
                              PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(clraceConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clraceConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/clraceConfigVersion.cmake clrace_add_test.cmake
        DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "none (built locally)" CACHE STRING "Maintainer of the Debian package")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "clrace records the OpenCL calls of an unmodified program, replays them against
what OpenCL guarantees, and reports each ordering hazard with source lines and
a fix.")
# dpkg-shlibdeps finds the libraries, but not the programs that the analyzer runs, and not always
# LLVM, which the run path reaches through a link.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(CLRACE_LLVM_MAJOR)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${CLRACE_LLVM_MAJOR}, libllvm${CLRACE_LLVM_MAJOR}")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS llvm-spirv-${CLRACE_LLVM_MAJOR})
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, bash-completion")
include(CPack)
