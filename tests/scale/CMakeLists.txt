find_package(Threads REQUIRED)
spry_test(scale Threads::Threads)
