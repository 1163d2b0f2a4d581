spry_test(interp spry_c)
