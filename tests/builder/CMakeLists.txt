# It replaces operator new, so only the programs that count allocations link it.
add_library(spry_allocations OBJECT allocations.cpp)
# LeakSanitizer must see past these operators, to tell the driver's leaks from ours.
target_compile_options(spry_allocations PRIVATE -O2 -fno-omit-frame-pointer)
target_compile_features(spry_allocations PRIVATE cxx_std_20)

spry_test(builder spry_allocations spry_peers)
