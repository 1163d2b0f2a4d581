spry_test(diff spry_generator spry_c)
