spry_test(shaders spry_allocations)
