file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(spry_generator STATIC ${sources})
# The files share one class, so compiling them together takes a third of the time.
set_target_properties(spry_generator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(spry_generator PRIVATE -O1) # otherwise it would take longer than the checks
target_include_directories(spry_generator PUBLIC ..)
target_link_libraries(spry_generator PUBLIC spry_internal)

spry_test(generator spry_generator)
