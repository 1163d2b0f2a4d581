spry_test(drivers)
