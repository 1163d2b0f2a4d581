spry_test(shaders)
