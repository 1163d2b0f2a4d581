spry_test(link spry_c)
