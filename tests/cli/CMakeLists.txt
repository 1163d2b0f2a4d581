spry_test(cli)
