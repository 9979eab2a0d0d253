# What `cmake --install` installs, and the .deb and .rpm that `cpack` makes of it.
include(GNUInstallDirs)

foreach(page swhy.1 swhy.conf.5)
  add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/${page}
    COMMAND sh packaging/make-man $<TARGET_FILE:swhy> packaging/${page}.in
            ${PROJECT_BINARY_DIR}/${page}
    DEPENDS swhy packaging/make-man packaging/${page}.in
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES ${PROJECT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
add_custom_target(man ALL DEPENDS ${PROJECT_BINARY_DIR}/swhy.1 ${PROJECT_BINARY_DIR}/swhy.conf.5)

install(TARGETS swhy DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES packaging/completion.bash RENAME swhy
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY examples/systemd/ DESTINATION lib/systemd/system)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md OPTIONAL DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs schemas examples DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL
        REGEX "/examples/(out|run|make-bundles|systemd)$" EXCLUDE)

set(CPACK_GENERATOR DEB RPM)
set(CPACK_PACKAGE_VENDOR "The swhy project")
set(CPACK_PACKAGE_CONTACT "The swhy project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "swhy reads Slurm's accounting records, rebuilds what was free on every node,
and names the cause of each job's wait.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_LICENSE MIT)
# Folders that other packages own.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/systemd /usr/lib/systemd/system /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/man /usr/share/man/man1 /usr/share/man/man5)
include(CPack)
