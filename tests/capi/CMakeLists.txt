spry_test(capi spry_c)
