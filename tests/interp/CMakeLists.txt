spry_test(interp)
