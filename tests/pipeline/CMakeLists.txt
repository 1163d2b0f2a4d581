spry_test(pipeline spry_c)
