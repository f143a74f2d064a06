# Builds dashboard/ with npm, for adapters/dashboard/files.cpp to embed.
find_program(NPM npm REQUIRED)

set(dashboard_source "${PROJECT_SOURCE_DIR}/dashboard")
set(dashboard_output "${PROJECT_BINARY_DIR}/dashboard")
set(dashboard_packages "${dashboard_source}/node_modules/.package-lock.json")
set(dashboard_files index.html app.js app.css icon.svg)
list(TRANSFORM dashboard_files PREPEND "${dashboard_output}/")
file(GLOB_RECURSE dashboard_inputs CONFIGURE_DEPENDS
  "${dashboard_source}/src/*" "${dashboard_source}/static/*")

add_custom_command(
  OUTPUT "${dashboard_packages}"
  COMMAND "${NPM}" ci --silent --ignore-scripts
  DEPENDS "${dashboard_source}/package-lock.json"
  WORKING_DIRECTORY "${dashboard_source}"
  COMMENT "Fetching the dashboard's packages"
  VERBATIM)
add_custom_command(
  OUTPUT ${dashboard_files}
  COMMAND "${NPM}" run --silent build -- "${dashboard_output}"
  DEPENDS ${dashboard_inputs} "${dashboard_packages}" "${dashboard_source}/build.js"
  WORKING_DIRECTORY "${dashboard_source}"
  COMMENT "Building the dashboard"
  VERBATIM)
set_source_files_properties(adapters/dashboard/files.cpp PROPERTIES
  COMPILE_DEFINITIONS FLEETGATE_DASHBOARD="${dashboard_output}"
  OBJECT_DEPENDS "${dashboard_files}"
  SKIP_PRECOMPILE_HEADERS ON)
