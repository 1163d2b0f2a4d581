spry_test(dropin)
