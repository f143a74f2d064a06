# In a unity build, makes one unit of each folder's sources. Clang's analyzer
# looks into included sources only from a file with UnifiedSource in its name.
function(fleetgate_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "UnifiedSource_${name}")
  endforeach()
endfunction()

# Makes the folder `layer` the library fleetgate_<layer>, which builds only if its includes obey
# check_includes.cmake.
function(fleetgate_add_layer layer)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/${layer}/*.hpp" "${PROJECT_SOURCE_DIR}/${layer}/*.cpp")
  set(check "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake")
  set(stamp "${PROJECT_BINARY_DIR}/${layer}.includes-checked")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DLAYER=${layer}" -P "${check}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${files} "${check}"
    COMMENT "Checking the includes of ${layer}/"
    VERBATIM)
  list(FILTER files EXCLUDE REGEX "/main\\.cpp$")
  add_library(fleetgate_${layer} STATIC ${files} "${stamp}")
  fleetgate_group_by_folder(fleetgate_${layer})
  target_include_directories(fleetgate_${layer} PUBLIC "${PROJECT_SOURCE_DIR}")
endfunction()

# In a unity build, optimises further the folders of `layer` that every call passes through. In units
# this large, GCC's usual budget for inlining runs out, and a call would cost 4% more.
function(fleetgate_mark_hot layer)
  set(hot_options -O3 --param=inline-unit-growth=200 -Wno-maybe-uninitialized)
  set(units "${PROJECT_BINARY_DIR}/CMakeFiles/fleetgate_${layer}.dir/Unity")
  foreach(folder IN LISTS ARGN)
    set_source_files_properties("${units}/unity_UnifiedSource_${folder}_cxx.cxx" PROPERTIES
      COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:${hot_options}>")
  endforeach()
endfunction()
