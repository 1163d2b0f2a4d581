spry_test(opt)
