# What `cmake --install` gives, and so the Debian package too.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME fleetgate)

add_custom_command(TARGET fleetgate POST_BUILD
  COMMAND fleetgate manual > fleetgate.1
  BYPRODUCTS fleetgate.1
  VERBATIM)

install(TARGETS fleetgate DESTINATION bin)
install(FILES "${PROJECT_BINARY_DIR}/fleetgate.1" DESTINATION share/man/man1)
install(FILES conf/completions/fleetgate.bash
  DESTINATION share/bash-completion/completions RENAME fleetgate)
install(FILES conf/completions/_fleetgate DESTINATION share/zsh/site-functions)
install(FILES conf/completions/fleetgate.fish DESTINATION share/fish/vendor_completions.d)
install(FILES conf/fleetgate.service DESTINATION lib/systemd/system)
install(FILES conf/settings.toml conf/demo.json DESTINATION share/fleetgate)
install(FILES README.md DESTINATION share/doc/fleetgate)
install(DIRECTORY docs DESTINATION share/doc/fleetgate)
