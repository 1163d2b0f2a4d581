spry_test(binary)
