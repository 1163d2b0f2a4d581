# It replaces operator new, so only the programs that count allocations link it.
add_library(spry_allocations OBJECT allocations.cpp)
target_compile_features(spry_allocations PRIVATE cxx_std_20)
target_compile_options(spry_allocations PRIVATE -O2)

spry_test(builder spry_allocations spry_peers)
