spry_test(reduce)
