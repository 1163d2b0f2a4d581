spry_test(text)
